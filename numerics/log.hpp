// The natural logarithm: a table of 16 cells, one of them centred on 1, and a polynomial for the rest.
#pragma once

#include "numerics/polynomial.hpp"

namespace lockstep {

namespace detail {

template <class Real>
LOCKSTEP_INLINE Real minus_two_log(const Split<Real>& x) {
  const Coefficients& c = coefficients();
  const Real rest = fma(x.mantissa, lookup(tables().log_scale, x.key), 2.0);
  const Real cell = fma(x.exponent, c.minus_two_ln2, lookup(tables().minus_two_log, x.key));
  return cell + fma(horner(c.log, rest), rest * rest, rest);
}

}  // namespace detail

// -2 log(x) for a positive normal x: the square of a Box-Muller radius. It is +0 at 1.
template <class Real>
LOCKSTEP_INLINE Real minus_two_log(Real x) {
  return detail::minus_two_log(split(x));
}

// For every x; within 2 ulp.
template <class Real>
LOCKSTEP_INLINE Real log(Real x) {
  const auto subnormal = x < 0x1p-1022;
  if (!any(subnormal || !(x <= largest_double))) return fma(minus_two_log(x), -0.5, 0.0);
  Split<Real> parts = split(select(subnormal, x * 0x1p64, x));
  parts.exponent = parts.exponent - select(subnormal, 64.0, 0.0);
  const Real positive = select(x <= largest_double, fma(detail::minus_two_log(parts), -0.5, 0.0), x);
  return select(x <= 0.0, select(x == 0.0, -infinity(), not_a_number()), positive);
}

}  // namespace lockstep
