// The hyperbolic sine and its inverse, for grids that are densest in the middle. Near 0 their error is absolute.
#pragma once

#include "numerics/exp.hpp"
#include "numerics/log.hpp"

namespace lockstep {

inline double hyperbolic_sine(double x) { return (exp(x) - exp(-x)) / 2; }
inline double inverse_hyperbolic_sine(double x) { return __builtin_copysign(log(abs(x) + sqrt(x * x + 1)), x); }

}  // namespace lockstep
