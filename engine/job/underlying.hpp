// Finds a trade's assets in the market.
#pragma once

#include "engine/job/market_data.hpp"
#include "engine/program/builder.hpp"

namespace lockstep {

struct Exposure {
  std::vector<u32> assets;  // positions in the market, ascending
  Level level;
};

// After a fault, the exposure has no assets.
Exposure check_underlying(const Trade& trade, const MarketData& market, const Place& place);

}  // namespace lockstep
