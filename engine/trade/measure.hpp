// The currency that a trade pays in, and what its paths need besides the assets that it reads.
#pragma once

#include "engine/market/market_data.hpp"

namespace lockstep {

// A payoff's assets are those that it reads, in the market's order, then any other drivers, and then the random rates.
// See models/links.hpp.
struct Measure {
  u32 currency = 0;
  std::optional<Curve> funding_spread = {};
  u32 observed = 0, rates = 0;  // of its assets
  // Pairs that only shift other shocks, and by amounts that are known today, so that they need no paths.
  std::vector<u32> drift_pairs = {};
  bool is_linked = false;  // it has a rate or a shift, so that an asset's own data does not give its distribution
  const char* adjoints_fault = nullptr;  // why its paths have none

  Curve discounting(const MarketData& market) const {
    return funding_spread ? market.rate(currency).plus(*funding_spread) : market.rate(currency);
  }

  // The pairs that shift an asset's shock.
  std::vector<FxLeg> route_of(const AssetData& asset, const MarketData& market) const {
    return market.currencies->route(asset.currency, currency).value_or(std::vector<FxLeg>());
  }

  // Whether an asset is a pair, and the payments are on the side of its base.
  bool inverts(u32 asset, const MarketData& market) const {
    const std::vector<FxLeg> route = route_of(market.assets[asset], market);
    return !route.empty() && route.front().pair == asset;
  }
};

// Appends to the assets that a trade reads, and fills in the measure, which has its currency. The trade also reads the
// rates of `currencies`.
void complete_measure(const std::vector<u32>& currencies, const MarketData& market, const Place& place,
                      std::vector<u32>& assets, Measure& measure);

// The one whose rate an asset earns and the one whose rate it forgoes, where those are random. An asset with a `quanto`
// has a rate of its own.
std::array<std::optional<u32>, 2> random_currencies(const AssetData& asset, const MarketData& market);

bool is_driver(const AssetData& pair);  // if it is on a route

// Refuses paths that lack a correlation for a shift.
void check_links(const std::vector<u32>& assets, const Measure& measure, const MarketData& market, const Place& place);

}  // namespace lockstep
