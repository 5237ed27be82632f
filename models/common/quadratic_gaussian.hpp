// A step of the form a Z + c (Z^2 - 1) in a normal Z, which both Heston's and local volatility's schemes take.
#pragma once

#include "numerics/log.hpp"

namespace lockstep {

// Short steps keep an argument below this, and then need no division and no logarithm.
inline constexpr double short_step = 1.0 / 64;

// Where a vol is too steep for the step, Milstein's term would do harm, so twice its c is bounded.
inline constexpr double steepest_curvature = 0.2;

template <class Real>
LOCKSTEP_INLINE Real bounded_curvature(Real twice_curvature) {
  return min(max(twice_curvature, -steepest_curvature), steepest_curvature);
}

// What twice c multiplies.
template <class Real>
LOCKSTEP_INLINE Real half_hermite(Real z) {
  return fma(z * 0.5, z, -0.5);
}

// (-log(1 - x) - x) / (2 x^2) for |x| <= short_step, within 6e-9. The constants are short, to fit in an instruction.
template <class Real>
LOCKSTEP_INLINE Real log_series(Real x) {
  return fma(fma(fma(x, 0x1.9999ap-4, 1.0 / 8), x, 0x1.55555p-3), x, 1.0 / 4);
}

// log E[exp(a Z + c (Z^2 - 1))], given a^2 / 2 and 2 c < 1: what to take off a step so that the forward is kept. The
// first form is for |2 c| <= short_step.
template <class Real>
LOCKSTEP_INLINE Real short_compensator(Real half_square, Real twice_curvature) {
  const Real x = twice_curvature;
  const Real square = x * x;
  const Real first_two = fma(half_square, x, half_square);
  return fma(fma(first_two, square, first_two) + log_series(x), square, first_two);
}

template <class Real>
LOCKSTEP_RARE Real long_compensator(Real half_square, Real twice_curvature) {
  const Real rest = 1.0 - twice_curvature;
  return fma(minus_two_log(rest), 0.25, fma(twice_curvature, -0.5, half_square / rest));
}

template <class Real>
LOCKSTEP_INLINE Real quadratic_compensator(Real half_square, Real twice_curvature) {
  const Real series = short_compensator(half_square, twice_curvature);
  if (!any_may_exceed(twice_curvature, short_step)) return series;
  return select(short_step < abs(twice_curvature), long_compensator(half_square, twice_curvature), series);
}

// Its derivatives by its two arguments.
template <class Real>
LOCKSTEP_INLINE Pair<Real> quadratic_compensator_slopes(Real half_square, Real twice_curvature) {
  const Real x = twice_curvature;
  const Real square = x * x;
  Real inverse = fma(fma(square, 1.0 + square, 1.0), x, fma(square, 1.0 + square, 1.0));  // 1 / (1 - x)
  const auto large = short_step < abs(x);
  if (any(large)) inverse = select(large, 1.0 / (1.0 - x), inverse);
  return {inverse, inverse * fma(half_square, inverse, x * 0.5)};
}

}  // namespace lockstep
