// The characteristic function of Heston's model.
#pragma once

#include "lockstep/market.hpp"
#include "models/process/fourier.hpp"

namespace lockstep {

template <>
struct Fourier<Heston> {
  static Complex exponent(const Heston& model, FourierPoint at, Complex* slopes);
  static std::vector<Heston> starts(VarianceLevels levels);
};

}  // namespace lockstep
