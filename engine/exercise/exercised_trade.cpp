// Chooses its features.
#include "engine/exercise/exercised_trade.hpp"

#include "engine/exercise/payoff_features.hpp"
#include "engine/trade/time_grid.hpp"

namespace lockstep {
namespace {

std::vector<double> spot_ratios(const BookedTrade& trade, const MarketData& market, const MarketData* rule_market) {
  if (rule_market == nullptr) return {};
  std::vector<double> ratios;
  ratios.reserve(trade.payoff.assets.size());
  for (const u32 asset : trade.payoff.assets)
    ratios.push_back(market.assets[asset].spot / rule_market->assets[asset].spot);
  return ratios;
}

}  // namespace

bool exercises_early(const Rule& rule) {
  const ByDate& barred =
      rule.boundary() != nullptr ? rule.boundary()->lowest.front() : rule.regression()->weights.front();
  return std::any_of(barred.begin(), barred.end() - 1, [](double number) { return number < infinity(); });
}

ExercisedTrade::ExercisedTrade(const BookedTrade& given, const MarketData& market, const MarketData* rule_market)
    : trade(given),
      booked(given.payoff),
      right(*booked.right),
      underlying{booked.assets, given.level, given.measure},
      view(rule_market != nullptr ? *rule_market : market, underlying) {
  std::vector<double> ratios = spot_ratios(given, market, rule_market);
  const std::size_t steps = TimeGrid(given, market).steps_after_today();
  if (right.vanilla) {
    auto made = std::make_unique<VanillaFeatures>(booked, view, *given.correlation, std::move(ratios), steps);
    vanilla = made.get();
    features = std::move(made);
  } else {
    features = std::make_unique<PayoffFeatures>(booked, view, std::move(ratios), steps);
  }
}

PayoffBuilder ExercisedTrade::builder() {
  if (right.vanilla) return {pool, underlying.assets, underlying.level};
  return {pool, booked, underlying.level};
}

double ExercisedTrade::best_offer_today() const {
  return sign(right.party()) * right.value_today(closed_offer(right.party()));
}

bool ExercisedTrade::decides_today() const { return right.vanilla ? best_offer_today() > 0 : right.includes_today(); }

}  // namespace lockstep
