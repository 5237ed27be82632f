// Merton's jumps: a Poisson number of them in a step, each normal in the log of the price.
#pragma once

#include "models/asset_path.hpp"

namespace lockstep {

struct alignas(16) JumpStep {
  static constexpr u32 factors = 2;
  static constexpr double most_expected = 32;  // jumps in one step

  double mean, vol;
  double first_threshold;
  u64 thresholds;  // where the others start: the count is the number that a normal exceeds, and the last is infinite

  template <class Real>
  LOCKSTEP_INLINE void advance(AssetPath<Real>& path, Real for_count, Real for_size, const double* tables) const {
    const auto jumps = first_threshold < for_count;
    if (!any(jumps)) return;
    Real count = 1.0;
    for (const double* next = tables + thresholds; any(*next < for_count); ++next) {
      count = count + select(*next < for_count, 1.0, 0.0);
    }
    const Real size = fma(sqrt_moderate(count) * vol, for_size, count * mean);
    path.log_return = select(jumps, path.log_return + size, path.log_return);
  }
};

}  // namespace lockstep
