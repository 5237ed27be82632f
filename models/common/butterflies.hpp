// Finds arbitrage between the strikes of one expiry.
#pragma once

#include "models/common/smile.hpp"

namespace lockstep {

// At each quote, the highest variance that leaves no butterfly or spread with a negative price: that of the lower
// convex hull of the prices. It is infinite for a quote on the hull. The quotes are in order of moneyness.
std::vector<double> highest_variances(const std::vector<Smile::Knot>& quotes);

}  // namespace lockstep
