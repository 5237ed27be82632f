// A model that is made from quotes must still meet them when rates are random.
#pragma once

#include "engine/trade/booked_trade.hpp"

namespace lockstep {

// Before the asset's tables are extended. It corrects a local vol, and refuses any other fit.
void allow_for_rates(u32 asset, MarketData& market, const Place& place);

// A local vol serves all trades, so its correction cannot follow one trade's repair of the correlations.
void check_repair(const BookedTrade& trade, const MarketData& market, const Place& place);

// After the tables are extended. It refuses a trade whose life reaches quotes that the rates alone would overprice.
void check_excess_variance(const AssetData& asset, double end, const Place& place);

}  // namespace lockstep
