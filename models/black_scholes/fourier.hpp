// The characteristic function of Black-Scholes.
#pragma once

#include "lockstep/market.hpp"
#include "models/process/fourier.hpp"

namespace lockstep {

template <>
struct Fourier<BlackScholes> {
  static Complex exponent(const BlackScholes& model, FourierPoint at, Complex* slopes) {
    const double* vol = std::get_if<double>(&model.vol);
    slopes[0] = {vol != nullptr ? at.lognormal_factor() * 2 * *vol * at.time : 0};
    return {at.lognormal_factor() * (vol != nullptr ? *vol * *vol * at.time : at.given_variance)};
  }

  static std::vector<BlackScholes> starts(VarianceLevels levels) { return {{sqrt(min(levels.first, levels.last))}}; }
};

}  // namespace lockstep
