// What one path holds for one asset.
#pragma once

#include "numerics/lane.hpp"

namespace lockstep {

// Known before the first step.
struct AssetStart {
  double spot, log_spot, variance;
};

template <class Real>
struct AssetPath {
  Real log_return;  // log(price / spot), so that a price that has not moved is exactly the spot
  Real variance;    // instantaneous, where the model makes it random

  // The continuous part of the last step, as log returns: what is watched between its ends is a Brownian bridge.
  Real bridge_start, bridge_end, bridge_variance;
  Real bridge_skew;  // how that variance changes with the log return
};

}  // namespace lockstep
