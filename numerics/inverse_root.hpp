// 1 / sqrt(x) from multiplications alone. A CPU does ten of those in the time of one square root or division.
#pragma once

#include "numerics/polynomial.hpp"

namespace lockstep {

// For a normal number up to 2^900, or 2^100 in single precision; within 1e-13 or a few ulp, relatively.
template <class Real>
LOCKSTEP_INLINE Real inverse_root(Real x) {
  const Real rough = rough_inverse_root(x);
  const Real better = rough * horner(coefficients<Real>().inverse_root, fma(x * rough, rough, -1.0));
  if constexpr (is_single<Real>) return better;
  const Real error = fma(x * better, -better, 1.0);
  return fma(fma(error, LOCKSTEP_KEPT(uniform, 0.375), 0.5), better * error, better);
}

}  // namespace lockstep
