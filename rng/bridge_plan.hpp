// The order of a Brownian bridge over given steps. It is part of a path's address, so it never changes.
#pragma once

#include <vector>

#include "rng/bridge.hpp"

namespace lockstep {

struct BridgePlan {
  std::vector<BridgeStep> steps;
  std::vector<BridgeSplit> splits;
  u32 slots = 0;  // that the stack needs
};

// `times` are the ends of the steps. A stretch of n steps splits after n / 2 of them, rounded down.
BridgePlan plan_bridge(const std::vector<double>& times);

}  // namespace lockstep
