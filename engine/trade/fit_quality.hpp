// Tells a trade what is amiss with the fit of one of its assets, as far as it depends on that.
#pragma once

#include "engine/trade/booked_trade.hpp"

namespace lockstep {

// For a trade that is simulated, and an asset that has been fitted.
void judge_fit(const AssetData& asset, BookedTrade& trade, const Place& place);

}  // namespace lockstep
