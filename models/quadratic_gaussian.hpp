// A step of the form a Z + c (Z^2 - 1) in a normal Z, which both Heston's and local volatility's schemes take.
#pragma once

#include "numerics/log.hpp"

namespace lockstep {

// log E[exp(a Z + c (Z^2 - 1))], given a^2 / 2 and 2 c < 1: what to take off a step so that the forward is kept.
template <class Real>
LOCKSTEP_INLINE Real quadratic_compensator(Real half_square, Real twice_curvature) {
  const Real x = twice_curvature;
  // Short steps need no division and no logarithm. The series is within 1e-10 a^2 + 2e-12 of the formula.
  Real series = fma(x, 1.0 / 10, 1.0 / 8);
  series = fma(series, x, 1.0 / 6);
  series = fma(series, x, 1.0 / 4);
  const Real square = x * x;
  const Real first_two = fma(half_square, x, half_square);
  series = fma(fma(first_two, square, first_two) + series, square, first_two);
  const auto large = 1.0 / 64 < abs(x);
  if (!any(large)) return series;
  const Real rest = 1.0 - x;
  return select(large, fma(minus_two_log(rest), 0.25, fma(x, -0.5, half_square / rest)), series);
}

}  // namespace lockstep
