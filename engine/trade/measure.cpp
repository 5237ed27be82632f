// Follows each asset's currency to that of the payments.
#include "engine/trade/measure.hpp"

#include <set>

#include "engine/market/model_parameters.hpp"
#include "models/links.hpp"

namespace lockstep {
namespace {

class Closure {
 public:
  Closure(const std::vector<u32>& observed, const MarketData& market, const Place& place, Measure& measure)
      : observed_(observed), market_(market), place_(place), measure_(measure) {}

  void add_rate(u32 currency) {
    if (market_.currency(currency).has_random_rate && rates_.insert(market_.short_rate(currency)).second)
      add_route(currency);
  }

  void add_asset(const AssetData& asset) {
    for (const std::optional<u32>& currency : {earned_currency(asset), asset.base}) {
      if (currency) add_rate(*currency);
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
      if (market_.assets[asset].jumps && measure_.inverts(asset, market_)) measure_.has_adjoints = false;
    }
    measure_.has_adjoints = measure_.has_adjoints && drivers_ == 0;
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

// Its fit, or Dupire's formula, takes all of the quoted variance to be the asset's own.
void check_quotes_hold(const AssetData& asset, const MarketData& market, const Place& place) {
  if (!has_local_vol(asset.inputs->model) && !asset.inputs->fit) return;
  for (const std::optional<u32>& currency : {earned_currency(asset), asset.base}) {
    if (!currency || !market.currency(*currency).has_random_rate) continue;
    place.fail(
        "{0} is fitted to its quotes with known rates, and would not reprice them under the random rates of "
        "{1}.rate_model (hull_white); give {0} a model with no local vol and no fit, or leave that key out",
        asset.name, market.currency(*currency).place);
  }
}

}  // namespace

std::optional<u32> earned_currency(const AssetData& asset) {
  return asset.is_rate() || asset.inputs->quanto ? std::nullopt : std::optional(asset.currency);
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
  for (const u32 pair : measure.drift_pairs) check_quotes_hold(market.assets[pair], market, place);
  for (const u32 asset : assets) {
    check_quotes_hold(market.assets[asset], market, place);
    for (const FxLeg leg : measure.route_of(market.assets[asset], market)) {
      if (leg.pair != asset && !market.correlations.between(asset, leg.pair))
        place["underlying"].fail("{}", market.correlations.no_entry(market.assets[asset], market.assets[leg.pair]));
    }
  }
}

}  // namespace lockstep
