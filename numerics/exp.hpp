// The exponential, by Tang's method: a table of sixteenths of a power of two, and a polynomial for the rest.
#pragma once

#include "numerics/polynomial.hpp"

namespace lockstep {

inline constexpr double moderate_exponent = 700;

namespace detail {

// exp(x) * 2^((shift - rounding_shift) / 16), which must be a normal number.
template <class Real>
LOCKSTEP_INLINE Real scaled_exp(Real x, Real shift) {
  const Coefficients& c = coefficients();
  const Real key = fma(x, c.sixteen_over_ln2, shift);
  const Real minus_sixteenths = shift - key;
  const Real rest = fma(minus_sixteenths, c.ln2_over_16_low, fma(minus_sixteenths, c.ln2_over_16_high, x));
  const Real power = add_to_top_bits(lookup(tables().power_of_two, key), key);
  return fma(power, fma(horner(c.exp, rest), rest * rest, rest), power);
}

}  // namespace detail

// For |x| <= moderate_exponent, where it has the bits of exp.
template <class Real>
LOCKSTEP_INLINE Real exp_moderate(Real x) {
  return detail::scaled_exp<Real>(x, rounding_shift);
}

// For every x; within 1.2 ulp.
template <class Real>
LOCKSTEP_INLINE Real exp(Real x) {
  if (!any(!(abs(x) <= moderate_exponent))) return exp_moderate(x);
  // Work 2^512 nearer to 1, so that the last product does the overflow or the gradual underflow.
  const auto negative = x < 0.0;
  const Real shift = select(negative, rounding_shift + 16 * 512, rounding_shift - 16 * 512);
  return detail::scaled_exp<Real>(min(710.0, max(-746.0, x)), shift) * select(negative, 0x1p-512, 0x1p512);
}

}  // namespace lockstep
