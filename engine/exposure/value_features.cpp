// The underlying, the payoff's states, the variances and the rates, and then each asset.
#include "engine/exposure/value_features.hpp"

#include "engine/program/replay.hpp"

namespace lockstep {
namespace {

constexpr std::size_t ranked_prices = 3;
constexpr std::size_t divided_states = 2;  // as a strike that is set on the way divides the level

bool is_ranked(const Level& level) { return level.kind == Level::Kind::best_of || level.kind == Level::Kind::worst_of; }

}  // namespace

ValueFeatures::ValueFeatures(const BookedTrade& trade, const TradeWalk& walk, const TimedProgram& calls,
                             const SetContext& set)
    : trade_(trade), live_states_(walk.live_states(calls)) {
  if (trade.level.parts.empty()) formula_ = widest_formula(trade.payoff);
  std::vector<double> dates = set.joint.valuations;
  dates.resize(valuation_count());
  dates.push_back(trade.payoff.last_time());
  for (const u32 asset : trade.payoff.assets) {
    const AssetData& data = set.market.assets[asset];
    if (data.has_random_variance())
      forecasts_[asset] = data.diffusion->variance_forecasts(dates, set.paths.steps().size());
  }
}

std::size_t ValueFeatures::level_count() const {
  const std::size_t parts = trade_.level.parts.size();
  return formula_ ? 1 : std::min(parts, is_ranked(trade_.level) ? ranked_prices : 1);
}

std::size_t ValueFeatures::essential_count(std::size_t valuation) const {
  return std::max<std::size_t>(level_count(), 1) + live_states_[valuation].size();
}

std::vector<Expr> ValueFeatures::levels(PathPoint& now) const {
  const Level& level = trade_.level;
  const auto input = [&](Op op, u32 asset) { return now.input(op, trade_.payoff.assets[asset]); };
  const auto spot = std::bind_front(input, Op::spot);
  const auto growth = std::bind_front(input, Op::growth);
  if (formula_) return {value_of(trade_.payoff.events[formula_->event], formula_->instruction, input)};
  if (!is_ranked(level)) return std::vector<Expr>(level_count(), level.of(spot, growth));
  std::vector<Expr> leaders;
  for (const Level::Part& part : level.parts)
    rank_among(leaders, level.scale(part, part.product(spot)) * part.product(growth), level.kind, ranked_prices);
  return leaders;
}

std::vector<Expr> ValueFeatures::observe(std::size_t valuation, PathPoint& now) const {
  const std::vector<u32>& states = live_states_[valuation];
  std::vector<Expr> features = levels(now);
  std::vector<Expr> rates;
  std::vector<Expr> prices;
  for (const u32 asset : trade_.payoff.assets) {
    const AssetData& data = now.market().assets[asset];
    data.is_rate() ? rates.push_back(now.rate_excess(data.currency)) : prices.push_back(now.input(Op::growth, asset));
  }
  const bool has_level = !features.empty();
  if (!has_level) features.push_back(prices.empty() ? (rates.empty() ? 0 : rates.front()) : prices.front());
  for (const u32 state : states) features.push_back(now[state]);
  for (std::size_t i = 0; i < std::min(states.size(), divided_states) && has_level; ++i)
    features.push_back(features.front() / now[states[i]]);

  // Several variances count by their sum first.
  std::vector<Expr> variances = {0};
  for (const auto& [asset, forecasts] : forecasts_) {
    variances.push_back(forecast_variance(
        std::span(forecasts).subspan(forecasts.empty() ? 0 : valuation, forecasts.empty() ? 0 : 1), on_first_date,
        [&, own = asset](u32 state) { return now.input(Op::model_state, own, state); }));
    variances.front() = plus(variances.front(), variances.back());
  }
  features.push_back(variances.front());
  for (const std::vector<Expr>* more : {&rates, &prices, &variances})
    features.insert(features.end(), more->begin(), more->end());
  // A coupon that compounds depends on the bank account, given a state that holds its start.
  for (const u32 asset : trade_.payoff.assets) {
    if (now.market().assets[asset].is_rate() && !states.empty()) features.push_back(now.input(Op::log_return, asset));
  }
  return features;
}

}  // namespace lockstep
