// Finds a trade's assets in the market, and its currency.
#pragma once

#include "engine/program/level.hpp"
#include "engine/trade/measure.hpp"
#include "lockstep/job.hpp"

namespace lockstep {

struct TradeUnderlying {
  std::vector<u32> assets;  // positions in the market; while its payoff is defined, only those that it reads
  Level level;
  Measure measure = {};
  std::vector<u32> paths = {};     // then too: those, and all that the measure adds
  bool has_foreign_price = false;  // that is not in the currency of its payments

  u32 position(u32 asset) const;                                                      // of one that it reads
  std::optional<Price> fx(u32 from, u32 to, const MarketData& market) const;          // none for the same currency
  std::optional<ShortRate> short_rate(u32 currency, const MarketData& market) const;  // if it is simulated
};

// What a trade's terms read besides its underlying.
struct Observed {
  bool underlying = true;
  std::vector<u32> assets = {};               // that a script names
  std::vector<std::pair<u32, u32>> fx = {};   // likewise the rates from a currency to another
  std::vector<std::optional<u32>> legs = {};  // the currency of each, if it has its own
  bool is_linear = false;                     // its value needs today's curves, and no model
};

// It means nothing after a fault.
TradeUnderlying check_underlying(const Trade& trade, const Observed& observed, const MarketData& market,
                                 const Place& place);

}  // namespace lockstep
