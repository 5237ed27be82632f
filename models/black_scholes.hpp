// Black-Scholes: the log of the price is Gaussian, so a step of any length is exact.
#pragma once

#include "models/asset_path.hpp"

namespace lockstep {

struct alignas(16) BlackScholesStep {
  static constexpr u32 factors = 1;

  double drift;      // of the log, over the step
  double deviation;  // likewise

  // `carry` is the log of the forward's growth over the step, and `variance` that of the log.
  static LOCKSTEP_INLINE BlackScholesStep over(double carry, double variance) {
    return {carry - variance / 2, sqrt(variance)};
  }

  template <class Real>
  LOCKSTEP_INLINE void advance(AssetPath<Real>& path, Real shock) const {
    path.log_return = fma(shock, deviation, path.log_return + drift);
    path.bridge_variance = deviation * deviation;
    path.bridge_skew = 0.0;
  }
};

}  // namespace lockstep
