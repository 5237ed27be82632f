// The natural logarithm: a table of 16 cells, one of them centred on 1, and a polynomial for the rest.
#pragma once

#include "numerics/polynomial.hpp"

namespace lockstep {

namespace detail {

template <class Real>
LOCKSTEP_INLINE Split<Real> split_for_log(Real x) {
  return split(x, tables<Real>().log_scale, tables<Real>().minus_two_log);
}

template <class Real>
LOCKSTEP_INLINE Real minus_two_log(const Split<Real>& x) {
  const auto& c = coefficients<Real>();
  const Real rest = fma(x.mantissa, x.cell.first, 2.0);
  return fma(x.exponent, c.minus_two_ln2, x.cell.second) + fma(horner(c.log, rest), rest * rest, rest);
}

}  // namespace detail

// -2 log(x) for a positive normal x: the square of a Box-Muller radius. It is +0 at 1.
template <class Real>
LOCKSTEP_INLINE Real minus_two_log(Real x) {
  return detail::minus_two_log(detail::split_for_log(x));
}

// For every x; within 2 ulp.
template <class Real>
LOCKSTEP_INLINE Real log(Real x) {
  const auto subnormal = x < Format<Real>::least_normal;
  if (!any(subnormal || !(x <= Format<Real>::largest))) return fma(minus_two_log(x), -0.5, 0.0);
  Split<Real> parts = detail::split_for_log(select(subnormal, x * 0x1p64, x));
  parts.exponent = parts.exponent - select(subnormal, 64.0, 0.0);
  const Real positive = select(x <= Format<Real>::largest, fma(detail::minus_two_log(parts), -0.5, 0.0), x);
  return select(x <= 0.0, select(x == 0.0, -infinity(), not_a_number()), positive);
}

}  // namespace lockstep
