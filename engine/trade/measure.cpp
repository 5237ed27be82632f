// Follows each asset's currency to that of the payments.
#include "engine/trade/measure.hpp"

#include <set>

#include "engine/market/model_parameters.hpp"
#include "models/links.hpp"

namespace lockstep {
namespace {

constexpr const char* driver_fault = "adjoints do not follow a change of currency by an FX pair's random vol or jumps";
constexpr const char* correction_fault = "adjoints do not follow a local vol's correction for random rates";

class Closure {
 public:
  Closure(const std::vector<u32>& observed, const MarketData& market, const Place& place, Measure& measure)
      : observed_(observed), market_(market), place_(place), measure_(measure) {}

  void add_rate(u32 currency) {
    if (market_.currency(currency).has_random_rate && rates_.insert(market_.short_rate(currency)).second)
      add_route(currency);
  }

  void add_asset(const AssetData& asset) {
    for (const std::optional<u32>& currency : random_currencies(asset, market_)) {
      if (!currency) continue;
      add_rate(*currency);
      if (has_local_vol(asset.inputs->model)) measure_.adjoints_fault = correction_fault;
    }
    add_route(asset.currency);
  }

  void finish(std::vector<u32>& assets) {
    for (const u32 pair : shifting_) {
      const AssetData& data = market_.assets[pair];
      if (!is_observed(pair)) (is_driver(data) ? unobserved_ : measure_.drift_pairs).push_back(pair);
    }
    if (std::max(rates_.size(), drivers_) > most_links)
      place_.fail("a trade may need at most {0} random rates, and {0} currency pairs with random vols", most_links);
    for (const u32 asset : observed_) {
      if (market_.assets[asset].jumps && measure_.inverts(asset, market_)) measure_.adjoints_fault = driver_fault;
    }
    if (drivers_ > 0) measure_.adjoints_fault = driver_fault;
    measure_.is_linked = !rates_.empty() || !shifting_.empty();
    measure_.rates = static_cast<u32>(rates_.size());
    assets.insert(assets.end(), unobserved_.begin(), unobserved_.end());
    assets.insert(assets.end(), rates_.begin(), rates_.end());
  }

 private:
  bool is_observed(u32 asset) const { return std::ranges::binary_search(observed_, asset); }

  void add_route(u32 currency) {
    if (currency == measure_.currency) return;
    const std::optional<std::vector<FxLeg>> route = market_.currencies->route(currency, measure_.currency);
    if (!route) return place_["currency"].fail("{}", market_.currencies->no_route(currency, measure_.currency));
    for (const FxLeg leg : *route) {
      if (!shifting_.insert(leg.pair).second || !is_driver(market_.assets[leg.pair])) continue;
      ++drivers_;
      add_asset(market_.assets[leg.pair]);
    }
  }

  const std::vector<u32>& observed_;
  const MarketData& market_;
  const Place& place_;
  Measure& measure_;
  std::set<u32> rates_, shifting_;
  std::vector<u32> unobserved_;
  std::size_t drivers_ = 0;
};

}  // namespace

std::array<std::optional<u32>, 2> random_currencies(const AssetData& asset, const MarketData& market) {
  const auto if_random = [&](std::optional<u32> currency) {
    return currency && market.currency(*currency).has_random_rate ? currency : std::nullopt;
  };
  const bool earns = !asset.is_rate() && !asset.inputs->quanto;
  return {if_random(earns ? std::optional(asset.currency) : std::nullopt), if_random(asset.base)};
}

bool is_driver(const AssetData& pair) { return has_random_vol(pair.inputs->model); }

void complete_measure(const std::vector<u32>& currencies, const MarketData& market, const Place& place,
                      std::vector<u32>& assets, Measure& measure) {
  Closure closure(assets, market, place, measure);
  closure.add_rate(measure.currency);
  for (const u32 currency : currencies) closure.add_rate(currency);
  for (const u32 asset : assets) closure.add_asset(market.assets[asset]);
  closure.finish(assets);
}

void check_links(const std::vector<u32>& assets, const Measure& measure, const MarketData& market, const Place& place) {
  for (const u32 asset : assets) {
    for (const FxLeg leg : measure.route_of(market.assets[asset], market)) {
      if (leg.pair != asset && !market.correlations.between(asset, leg.pair))
        place["underlying"].fail("{}", market.correlations.no_entry(market.assets[asset], market.assets[leg.pair]));
    }
  }
}

}  // namespace lockstep
