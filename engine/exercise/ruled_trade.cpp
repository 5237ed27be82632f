// The program that follows a rule.
#include "engine/exercise/ruled_trade.hpp"

#include "engine/exercise/stopped_control.hpp"
#include "engine/program/vanilla.hpp"

namespace lockstep {
namespace {

// A European far out of the money would take a huge weight, and paths too rare for a run to see carry its mean.
constexpr double largest_weight = 2;

// Returns whether the rule exercises. With one factor that is two comparisons, and the appraisal is only for a watcher.
Expr decide(Moment& now, const Features& features, const Rule& rule, bool is_watched) {
  const auto log_returns = [&](std::vector<double> logs) {
    for (double& value : logs) value -= log(features.level()) + features.log_ratio();
    return now.each(std::move(logs));
  };
  std::optional<Expr> wants;
  if (features.has_one_factor()) {
    const Expr lowest = log_returns(rule.lowest);
    wants = within(now.log_return(0), lowest, log_returns(rule.highest));
    if (!is_watched) return *wants;
  }
  const Appraisal path = features.appraise(features.observe(now), rule, each_in(now));
  std::vector<Expr> weights;
  weights.reserve(rule.weights.size());
  for (const Rule::ByDate& weight : rule.weights) weights.push_back(now.each(weight));
  const Expr continuation = path.continuation(weights);
  if (!wants) wants = path.could_pay() && path.gain > continuation;
  if (!is_watched) return *wants;
  for (const Expr& output :
       {path.gain, path.could_pay(), continuation, features.has_exact_european() ? path.european : 0, *wants}) {
    now.output(output);
  }
  return *wants;
}

std::vector<double> spot_ratios(const BookedTrade& trade, const MarketData& market) {
  if (trade.rule_market == nullptr) return {};
  std::vector<double> ratios;
  ratios.reserve(trade.payoff.assets.size());
  for (const u32 asset : trade.payoff.assets)
    ratios.push_back(market.assets[asset].spot / trade.rule_market->assets[asset].spot);
  return ratios;
}

}  // namespace

double intrinsic_today(const BookedTrade& trade, const MarketData& market) {
  const std::optional<ExerciseRight>& right = trade.payoff.right;
  if (!right || !right->includes_today) return 0;
  const double level = TradeMarket(market, {trade.payoff.assets, trade.level}).level_at_spots();
  return *intrinsic(right->option, level, right->strike).number();
}

ExercisedTrade::ExercisedTrade(const BookedTrade& booked, const MarketData& market)
    : trade(booked),
      right(*booked.payoff.right),
      exposure{booked.payoff.assets, booked.level},
      view(booked.rule_market != nullptr ? *booked.rule_market : market, exposure),
      today(intrinsic_today(booked, market)),
      features(right, view, spot_ratios(booked, market)) {}

RuledTrade::RuledTrade(const BookedTrade& booked, const MarketData& market, const Rule& rule, Purpose purpose)
    : ExercisedTrade(booked, market) {
  PayoffBuilder payoff = builder();
  std::optional<StoppedControl> control;
  if (purpose == Purpose::nested && features.has_exact_european()) control = european_control(features);
  if (purpose != Purpose::nested && booked.sampling.control_variate) {
    control = make_stopped_control(features, *booked.correlation, payoff);
  }
  const std::vector<double>& dates = features.dates();
  const Variable stop = purpose == Purpose::nested ? payoff.variable(0) : payoff.outcome(dates);

  // Each of these follows the path until it stops. The level of one asset waits until then.
  const bool single = view.single_asset();
  std::vector<Variable> kept;
  payoff.on(dates, [&](Moment& now) {
    std::vector<Expr> values = {now.discount(features.payments()), single ? now.log_return(0) : now.level()};
    for (const Expr& value : control ? control->observe(now) : std::vector<Expr>()) values.push_back(value);
    for (const Expr& value : values) {
      Expr& held = now[kept.emplace_back(payoff.variable(0))];
      held = select(now[stop], held, value);
    }
    const Expr wants = decide(now, features, rule, purpose == Purpose::watch);
    now[stop] = select(now[stop], now[stop], wants * now.ordinal(dates.size()));
  });
  const Variable value = payoff.variable(0);
  payoff.on({dates.back()}, [&](Moment& now) {
    const Expr level = single ? now.level_at(now[kept[1]]) : now[kept[1]];
    now[value] = now[stop] && now[kept[0]] * intrinsic(right.option, level, right.strike);
  });

  const auto controlled = [&](Moment& end) {
    std::vector<Expr> values;
    for (std::size_t i = 2; i < kept.size(); ++i) values.push_back(end[kept[i]]);
    return control->value(values);
  };
  if (control && purpose != Purpose::nested)
    payoff.control_with([&] { return ControlVariate{controlled, control->mean, largest_weight}; });
  payoff.settle(right.last_payment, [&](Moment& end) {
    end.add_present_value(end[value]);
    if (control && purpose == Purpose::nested) end.pay(-controlled(end));
  });
  trade.payoff = std::move(payoff).finish();
}

}  // namespace lockstep
