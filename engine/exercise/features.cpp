// The features of each kind of underlying.
#include "engine/exercise/features.hpp"

#include <utility>

#include "engine/instruments/geometric_basket.hpp"

namespace lockstep {
namespace {

// A polynomial sees a feature only this many standard deviations out.
constexpr double furthest = 5;

}  // namespace

Expr forecast_variance(std::span<const VarianceForecast> forecasts, const OnDate& on_date,
                       const std::function<Expr(u32)>& model_state) {
  if (forecasts.empty()) return model_state(0);
  std::vector<double> by_date(forecasts.size());
  std::ranges::transform(forecasts, by_date.begin(), &VarianceForecast::constant);
  Expr exponent = on_date(by_date);
  for (u32 k = 0; k < forecasts.front().loadings.size(); ++k) {
    std::ranges::transform(forecasts, by_date.begin(), [&](const VarianceForecast& own) { return own.loadings.at(k); });
    if (std::ranges::any_of(by_date, [](double loading) { return loading != 0; }))
      exponent += on_date(by_date) * model_state(k);
  }
  return exp(exponent);
}

void rank_among(std::vector<Expr>& leaders, Expr price, Level::Kind kind, std::size_t most) {
  const auto [first, second] = kind == Level::Kind::best_of ? std::pair(Op::max, Op::min) : std::pair(Op::min, Op::max);
  for (Expr& held : leaders) price = Expr::of(second, std::exchange(held, Expr::of(first, held, price)), price);
  if (leaders.size() < most) leaders.push_back(price);
}

Expr ExerciseValues::margin(const std::vector<Expr>& weights) const {
  Expr sum = weights[0];
  for (std::size_t i = 1; i < basis.size(); ++i) sum += weights[i] * basis[i];
  return sum;
}

DateScales::DateScales(const RegressionRule& rule, const OnDate& on_date) : unit(rule.unit) {
  for (const ByDate& centre : rule.centres) centres.push_back(on_date(centre));
  for (const ByDate& scale : rule.scales) scales.push_back(on_date(scale));
  if (!rule.floors.empty()) floor = on_date(rule.floors);
}

std::vector<Expr> DateScales::standardised(const std::vector<Expr>& features) const {
  std::vector<Expr> scaled;
  scaled.reserve(scales.size());
  for (std::size_t i = 0; i < scales.size(); ++i)
    scaled.push_back(min(max((features.at(i) - centres[i]) * scales[i], -furthest), furthest));
  return scaled;
}

Features::Features(const Payoff& payoff, const TradeMarket& market, std::vector<double> ratios, std::size_t steps)
    : payoff_(payoff),
      market_(market),
      ratios_(std::move(ratios)),
      steps_(steps),
      set_(payoff, market),
      dates_(rule_dates(payoff)) {}

std::vector<Expr> Features::observe(Moment& now) const {
  const auto growth = [&](u32 asset) {
    return ratios_.empty() ? now.growth(asset) : ratios_[asset] * now.growth(asset);
  };
  return observe(PathState{.growth = growth,
                           .model_state = [&](ModelState state) { return now.model_state(state); },
                           .payoff_state = [&](u32 state) { return now[{state}]; },
                           .on_date = each_in(now)});
}

std::vector<Expr> Features::observe_today() const {
  const auto start = [&](ModelState state) { return market_.asset(state.asset).diffusion->start()[state.index]; };
  return observe(PathState{.growth = [](u32) { return 1.0; },
                           .model_state = start,
                           .payoff_state = [&](u32 state) { return (*payoff_.states)[state]; },
                           .on_date = on_first_date});
}

// What the asset's model expects of it from the date in hand on.
Expr Features::variance_of(u32 asset, const PathState& path) const {
  const AssetData& data = market_.asset(asset);
  if (!data.has_random_variance()) return data.total_variance(dates().back()) / dates().back();
  return forecast_variance(data.diffusion->variance_forecasts(dates(), steps_), path.on_date, [&](u32 state) {
    return path.model_state({asset, state});
  });
}

std::vector<Expr> Features::observe(const PathState& path) const {
  using Kind = Level::Kind;
  const OfAsset& growth = path.growth;
  const Level& level = market_.underlying().level;
  const auto variance = [&](u32 asset) { return variance_of(asset, path); };
  const std::vector<Holding> holdings = holdings_of(market_);
  std::vector<Expr> features;
  Expr chosen_variance = 0;
  if (market_.is_rainbow()) {
    const auto leads = [&](Expr a, Expr b) { return level.kind == Kind::best_of ? a > b : a < b; };
    for (auto part = level.parts.begin(); const auto [asset, value] : holdings) {
      const Expr price = value * part++->product(growth);
      chosen_variance =
          features.empty() ? variance(asset) : select(leads(price, features[0]), variance(asset), chosen_variance);
      rank_among(features, price, level.kind, set_.levels);
    }
  } else {
    const auto smaller = [](Holding a, Holding b) { return abs(a.value) < abs(b.value); };
    features = {level.of([&](u32 asset) { return market_.asset(asset).spot; }, growth),
                growth(std::max_element(holdings.begin(), holdings.end(), smaller)->asset)};
    features.resize(set_.levels, 0);
    for (const auto [asset, value] : holdings) chosen_variance += abs(value) * variance(asset);
  }
  if (set_.has_variance) features.push_back(chosen_variance);
  add_own_features(path, features);
  return features;
}

}  // namespace lockstep
