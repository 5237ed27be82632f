// 1 / sqrt(x) from multiplications alone. A CPU does ten of those in the time of one square root or division.
#pragma once

#include "numerics/polynomial.hpp"

namespace lockstep {

// For x in [2^-900, 2^900]; within 1e-13, relatively.
template <class Real>
LOCKSTEP_INLINE Real inverse_root(Real x) {
  const Real rough = rough_inverse_root(x);
  const Real better = rough * horner(coefficients().inverse_root, x * rough * rough);
  const Real error = fma(x * better, -better, 1.0);
  return fma(fma(error, 0.375, 0.5), better * error, better);
}

}  // namespace lockstep
