// Any model that can be fitted to quotes, with its jumps: its numbers, its starts and its characteristic function.
#pragma once

#include <functional>

#include "lockstep/market.hpp"
#include "models/process/fourier.hpp"
#include "models/process/parameter.hpp"

namespace lockstep {

struct FitNumber {
  std::string key;
  ParameterTraits traits;
  double* value;  // null for a vol by time
};

inline constexpr std::size_t most_fit_numbers = 8;

// Its parameters that can be fitted, in the order of the slopes below. Some models have none.
std::vector<FitNumber> fit_numbers(Model& model);

// Copies of it in which all those have values to start a search from.
std::vector<Model> fit_starts(const Model& model, VarianceLevels levels);

struct Exponent {
  Complex value;
  double bound;  // on the real part, which unlike that falls steadily with u
};

// See Fourier::exponent.
Exponent exponent_of(const Model& model, FourierPoint at, Complex* slopes);

// See Fourier::restraint. It is 0, and writes no slopes, where there is none.
double restraint_of(const Model& model, double* slopes);

}  // namespace lockstep
