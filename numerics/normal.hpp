// The standard normal distribution function and its inverse, both accurate far into the lower tail.
#pragma once

#include "numerics/exp.hpp"
#include "numerics/log.hpp"

namespace lockstep {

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

// The x with Phi(x) = p, for every p; within 8 ulp. The variable w follows Giles, "Approximating the erfinv function".
template <class Real>
LOCKSTEP_INLINE Real normal_quantile(Real p) {
  const auto& c = coefficients<Real>();
  const Real w = -log(4.0 * p * (1.0 - p));
  const Real centre = fma(p, 2.0, -1.0) * horner(c.quantile_centre, w - 3.0);
  const auto in_tail = 6.0 < w;
  if (!any(in_tail)) return centre;
  const Real log_w = log(w);
  const Real ratio = select(w < 25.0, horner(c.quantile_tail, log_w - 2.5), horner(c.quantile_far, log_w - 5.0));
  const Real tail = select(is_finite(w), ratio * sqrt(w), w);
  return select(in_tail, select(p < 0.5, -tail, tail), centre);
}

}  // namespace lockstep
