// Both follow from the payoff, its underlying, and what its models declare.
#include "engine/trade/exercise_method.hpp"

#include "models/common/merge_times.hpp"
#include "rng/path_layout.hpp"

namespace lockstep {
namespace {

constexpr std::size_t most_seen = 10;  // other assets and states, each of which takes a basis function at least

FeatureSet features_of(const BookedTrade& trade, const MarketData& market) {
  return {trade.payoff, {market, {trade.payoff.assets, trade.level}}};
}

}  // namespace

bool has_lattice(const BookedTrade& trade, const MarketData& market) {
  if (!trade.payoff.is_vanilla_right() || trade.level.kind != Level::Kind::single) return false;
  const AssetData& asset = market.assets[trade.payoff.assets.front()];
  return !asset.has_random_variance() || asset.diffusion->vol_range(1);
}

FeatureSet::FeatureSet(const Payoff& payoff, const TradeMarket& market)
    : levels(std::min<u32>(static_cast<u32>(market.underlying().level.parts.size()), market.is_rainbow() ? 3 : 2)),
      has_variance(market.any_asset([&](const AssetData& asset) {
        const bool differs = asset.total_variance(1) != market.asset(0).total_variance(1);
        return asset.has_random_variance() || (market.is_rainbow() && differs);
      })),
      unscaled(payoff.right->vanilla || payoff.right->is_two_sided() ? 1 : 0) {
  if (payoff.right->vanilla) return;
  has_gain = true;
  has_numeraire = payoff.numeraire.has_value();
  unscaled += u32{has_numeraire};
  // Where the gain is a smooth function of the other features, a fit may weigh it in any way. A bump of the curves,
  // which moves it alone, would then change the rule.
  fits_gain = levels > 0 || (payoff.is_scripted && !market.asset(0).is_rate());
  if (levels == 0) formula = widest_formula(payoff);
  const std::vector<Level::Part>& parts = market.underlying().level.parts;
  for (u32 asset = 0; asset < payoff.assets.size(); ++asset) {
    if (std::ranges::find(parts, asset, &Level::Part::asset) == parts.end()) assets.push_back(asset);
  }
  states = decisive_states(payoff);
  unseen = assets.size() + states.size();
  states.resize(std::min(states.size(), most_seen - std::min(assets.size(), most_seen / 2)));
  assets.resize(std::min(assets.size(), most_seen - states.size()));
  unseen -= assets.size() + states.size();
}

u32 FeatureSet::scaled() const {
  return levels + u32{has_variance} + u32{formula.has_value()} + static_cast<u32>(assets.size() + states.size()) +
         u32{has_gain};
}

std::vector<double> rule_dates(const Payoff& payoff) {
  std::vector<double> dates = *payoff.right->dates;
  merge(dates, std::array{payoff.last_time()});
  return dates;
}

// Whole tiles of paths, each with its features today and on every date, and the value that it carries back.
u64 training_bytes(const BookedTrade& trade, const MarketData& market) {
  const u64 values = (rule_dates(trade.payoff).size() + 1) * features_of(trade, market).stored() + 1;
  return divide_up(trade.sampling.training_paths, twister_tile) * twister_tile * values * sizeof(double);
}

void check_right(BookedTrade& trade, const MarketData& market, const Place& place) {
  if (has_lattice(trade, market)) return;
  if (const u64 bytes = training_bytes(trade, market); bytes > limits::training_bytes) {
    place["simulation"]["training_paths"].fail(
        "training on {} dates would take {} MiB, and the limit is {} MiB; use fewer training paths or dates",
        trade.payoff.right->dates->size(), bytes / limits::mebibyte, limits::training_bytes / limits::mebibyte);
  }
  if (const std::size_t unseen = features_of(trade, market).unseen; unseen > 0) {
    trade.warnings.push_back(fmt::format(
        "the exercise rule sees at most {} variables and named assets, and so misses {}; upper_bound shows what that "
        "may cost",
        most_seen, unseen));
  }
}

}  // namespace lockstep
