// Fits, and Dupire's formula, take all of the quoted variance to be the asset's own.
#include "engine/trade/quotes_under_rates.hpp"

#include "engine/market/model_parameters.hpp"
#include "engine/market/short_rate.hpp"
#include "models/common/correlation.hpp"

namespace lockstep {
namespace {

constexpr double largest_miss = 0.001;   // in implied vol
constexpr double largest_repair = 0.01;  // which moves a ten-year vol by about half of that

}  // namespace

void allow_for_rates(u32 asset, MarketData& market, const Place& place) {
  AssetData& data = market.assets[asset];
  const std::array<std::optional<u32>, 2> currencies = random_currencies(data, market);
  if (!currencies[0] && !currencies[1]) return;
  if (data.inputs->fit || needs_particles(data.inputs->model)) {
    return place.fail(
        "{0} is fitted to its quotes with known rates, and would not reprice them under the random rates of "
        "{1}.rate_model (hull_white); give {0} local_vol, which allows for those, or parameters with no fit",
        data.name, market.currency(currencies[0].value_or(currencies[1].value_or(0))).place);
  }
  if (!has_local_vol(data.inputs->model)) return;
  const auto correlation = [&](u32 a, u32 b) { return market.correlations.between(a, b).value_or(0); };
  AssetRates own;
  for (std::size_t i = 0; i < currencies.size(); ++i) {
    if (!currencies.at(i)) continue;
    const u32 rate = market.short_rate(*currencies.at(i));
    const HullWhiteModel& model = rate_model_of(market.assets[rate]);
    own.rates.at(i) = {model.reversion(), {model.vols().begin(), model.vols().end()}, correlation(asset, rate)};
  }
  if (currencies[0] && currencies[1])
    own.correlation = correlation(market.short_rate(*currencies[0]), market.short_rate(*currencies[1]));
  data.diffusion->allow_for(own);
}

void check_repair(const BookedTrade& trade, const MarketData& market, const Place& place) {
  const std::vector<u32>& assets = trade.payoff.assets;
  for (std::size_t i = 0; i < assets.size(); ++i) {
    const AssetData& asset = market.assets[assets[i]];
    if (asset.is_rate() || !has_local_vol(asset.inputs->model)) continue;
    for (const std::optional<u32>& currency : random_currencies(asset, market)) {
      if (!currency) continue;
      const u32 rate = market.short_rate(*currency);
      const double used = correlation_between(i, position_among(assets, rate), *trade.correlation);
      if (abs(used - market.correlations.between(assets[i], rate).value_or(0)) <= largest_repair) continue;
      place["underlying"].fail(
          "repair_correlation moves the entry for {0} and the short rate of {1} to {2}, at which the local vol of "
          "{0} would not reprice its quotes; mend the matrix",
          asset.name, market.currency(*currency).name, std::round(100 * used) / 100);
    }
  }
}

void check_excess_variance(const AssetData& asset, double end, const Place& place) {
  const double excess = asset.diffusion->excess_variance(end);
  if (excess == 0) return;
  const double variance = asset.diffusion->variance(end);
  const double miss = (sqrt(variance + excess) - sqrt(variance)) / sqrt(end);
  if (miss <= largest_miss) return;
  place.fail(
      "no local vol of {} reprices its quotes under random rates: these alone give some strikes more variance than is "
      "quoted, by about {} vol points; lower the vol of the rate_model, or its correlation",
      asset.name, std::round(1e4 * miss) / 100);
}

}  // namespace lockstep
