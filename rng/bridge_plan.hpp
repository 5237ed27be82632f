// The order of a Brownian bridge over given steps. It is part of a path's address, so it never changes.
#pragma once

#include <vector>

#include "rng/bridge.hpp"

namespace lockstep {

struct BridgePlan {
  std::vector<BridgeSplit> splits;  // one for each step, and then idle ones that fill the last group
  u32 slots = 0;                    // a whole number of groups

  u32 lead() const { return slots - bridge_group; }  // step s needs no split after s + lead
};

// `times` are the ends of the steps. A stretch of n steps splits after n / 2 of them, rounded down.
BridgePlan plan_bridge(const std::vector<double>& times);

}  // namespace lockstep
