// The standard normal distribution function and its inverse, both accurate far into the lower tail.
#pragma once

#include "numerics/exp.hpp"
#include "numerics/log.hpp"

namespace lockstep {

inline constexpr double normal_density_at_0 = 0.3989422804014327;

LOCKSTEP_INLINE double normal_density(double x) { return normal_density_at_0 * exp(-0.5 * x * x); }

// Phi(x), for every x; within 8 ulp.
template <class Real>
LOCKSTEP_INLINE Real normal_cdf(Real x) {
  const Real a = min(39.0, abs(x));
  const Real inverse = 1.0 / (a + 4.0);
  const Real square = a * a;
  const Real gaussian = exp(square * -0.5);
  // The rounding error of the square would be magnified a^2 / 2 times.
  const Real corrected = fma(gaussian, fma(a, a, -square) * -0.5, gaussian);
  const Real tail = horner(coefficients<Real>().normal_tail, (a - 4.0) * inverse) * inverse * corrected;
  return select(x < 0.0, tail, 1.0 - tail);
}

namespace detail {

template <class Real>
LOCKSTEP_RARE Real tail_quantile(Real w) {
  const auto& c = coefficients<Real>();
  const Real log_w = log(w);
  const Real ratio = select(w < 25.0, horner(c.quantile_tail, log_w - 2.5), horner(c.quantile_far, log_w - 5.0));
  return select(is_finite(w), ratio * sqrt(w), w);
}

}  // namespace detail

// What a quantile is made from: 2 p, and twice w = -log(4 p (1 - p)). That variable follows Giles, "Approximating the
// erfinv function".
template <class Real>
struct QuantileArguments {
  Real twice_p, twice_w;

  // For p from 2^-100 to 1/2.
  static LOCKSTEP_INLINE QuantileArguments of_lower(Real twice_p) {
    return {twice_p, minus_two_log(twice_p * (2.0 - twice_p))};
  }

  LOCKSTEP_INLINE bool may_be_in_tail() const { return any_may_exceed(twice_w, 12.0); }

  // The quantile, unless it is in a tail.
  LOCKSTEP_INLINE Real central() const {
    return (twice_p - 1.0) * horner(coefficients<Real>().quantile_centre, fma(twice_w, 0.5, -3.0));
  }

  // The quantile, given that.
  LOCKSTEP_INLINE Real with_tails(Real central) const {
    if (!may_be_in_tail()) return central;
    const Real tail = detail::tail_quantile(twice_w * 0.5);
    return select(12.0 < twice_w, select(twice_p < 1.0, -tail, tail), central);
  }
};

// The x with Phi(x) = p, for every p; within 8 ulp.
template <class Real>
LOCKSTEP_INLINE Real normal_quantile(Real p) {
  const QuantileArguments<Real> arguments = {p * 2.0, log(4.0 * p * (1.0 - p)) * -2.0};
  return arguments.with_tails(arguments.central());
}

}  // namespace lockstep
