// The exponential, by Tang's method: a table of sixteenths of a power of two, and a polynomial for the rest.
#pragma once

#include "numerics/polynomial.hpp"

namespace lockstep {

namespace detail {

// exp(x) * 2^((shift - rounding_shift) / 16), which must be a normal number.
template <bool reduces_exactly, class Real>
LOCKSTEP_INLINE Real scaled_exp(Real x, Real shift) {
  const auto& c = coefficients<Real>();
  const Real key = fma(x, c.sixteen_over_ln2, shift);
  const Real minus_sixteenths = shift - key;
  Real rest = fma(minus_sixteenths, c.ln2_over_16_high, x);
  if constexpr (reduces_exactly) rest = fma(minus_sixteenths, c.ln2_over_16_low, rest);
  const Real power = add_to_top_bits(lookup(tables<Real>().power_of_two, key), key);
  return fma(power, fma(horner(c.exp, rest), rest * rest, rest), power);
}

}  // namespace detail

// For |x| <= moderate_exponent; within 1.2 + |x| / 3 ulp. The second part is less than x's own rounding does.
template <class Real>
LOCKSTEP_INLINE Real exp_moderate(Real x) {
  return detail::scaled_exp<false, Real>(x, Format<Real>::rounding_shift);
}

// For every x; within 1.2 ulp.
template <class Real>
LOCKSTEP_INLINE Real exp(Real x) {
  using F = Format<Real>;
  if (!any(!(abs(x) <= F::moderate_exponent))) return detail::scaled_exp<true, Real>(x, F::rounding_shift);
  // Work far nearer to 1, so that the last product does the overflow or the gradual underflow.
  const auto negative = x < 0.0;
  const Real shift = select(negative, F::rounding_shift + 16 * F::far_power, F::rounding_shift - 16 * F::far_power);
  return detail::scaled_exp<true, Real>(min(F::overflow, max(F::underflow, x)), shift) *
         select(negative, 1 / F::far, F::far);
}

}  // namespace lockstep
