// The spots that a trade has a delta to: its assets', and those that convert its price for the results.
#pragma once

#include "engine/trade/booked_trade.hpp"

namespace lockstep {

struct RiskSpot {
  u32 asset;  // in the market
  double spot;
  std::optional<u32> position;  // among BookedTrade::market_assets, if it moves the trade's value in its own currency
  double power;                 // see Reporting::power_of

  bool can_be_swept() const { return position && power == 0; }
  // Of the conversion, for a relative move of this spot.
  double conversion_growth(double move) const { return power == 0 ? 1 : (power > 0 ? 1 + move : 1 / (1 + move)); }
};

inline std::vector<RiskSpot> risk_spots(const BookedTrade& trade, const MarketData& market) {
  std::vector<RiskSpot> spots;
  const std::vector<u32> assets = trade.market_assets();
  for (u32 i = 0; i < assets.size(); ++i) {
    const AssetData& asset = market.assets[assets[i]];
    const bool moves = i < trade.payoff.assets.size() || asset.fit;
    if (!asset.is_rate())
      spots.push_back(
          {assets[i], asset.spot, moves ? std::optional(i) : std::nullopt, trade.reporting.power_of(assets[i])});
  }
  for (const Reporting::Leg& leg : trade.reporting.legs) {
    if (std::ranges::count(assets, leg.pair) == 0) spots.push_back({leg.pair, leg.spot, std::nullopt, leg.power()});
  }
  std::ranges::sort(spots, {}, &RiskSpot::asset);  // so that a cross gamma has one name in all trades
  return spots;
}

}  // namespace lockstep
