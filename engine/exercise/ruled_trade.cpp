// The program that follows a rule.
#include "engine/exercise/ruled_trade.hpp"

#include <utility>

#include "engine/exercise/hedge.hpp"
#include "engine/exercise/stopped_control.hpp"
#include "engine/program/vanilla.hpp"

namespace lockstep {
namespace {

// A European far out of the money would take a huge weight, and paths too rare for a run to see carry its mean.
constexpr double largest_weight = 2;

// One end of the interval, as a log return.
Expr boundary_at(Moment& now, const BoundaryRule& rule, const std::vector<ByDate>& ends, double log_level) {
  ByDate constants = ends.front();
  for (double& constant : constants) constant -= log_level;
  if (rule.vols.size() == 1 || std::ranges::none_of(constants, is_finite<double>)) return now.each(constants);
  // Each vol but the last starts a new slope.
  const Expr vol = sqrt(now.model_state({.asset = 0, .index = 0}));
  ByDate slopes(constants.size());
  Expr sum = 0;
  for (std::size_t k = 0; k + 1 < rule.vols.size(); ++k) {
    ByDate changes(constants.size());
    for (std::size_t date = 0; date < changes.size(); ++date) {
      if (!is_finite(constants[date])) continue;
      const double slope = (ends[k + 1][date] - ends[k][date]) / (rule.vols[k + 1] - rule.vols[k]);
      changes[date] = slope - std::exchange(slopes[date], slope);
      constants[date] -= changes[date] * rule.vols[k];
    }
    sum += now.each(std::move(changes)) * max(vol, rule.vols[k]);
  }
  return now.each(std::move(constants)) + sum;
}

// The number from 1 of each date among `times`.
std::vector<double> ordinals_among(const std::vector<double>& times, const std::vector<double>& dates) {
  std::vector<double> ordinals;
  ordinals.reserve(dates.size());
  for (const double date : dates) {
    const auto found = std::ranges::partition_point(times, [&](double time) { return is_before(time, date); });
    ordinals.push_back(static_cast<double>(found - times.begin() + 1));
  }
  return ordinals;
}

}  // namespace

RuledTrade::RuledTrade(const BookedTrade& given, const MarketData& market, const Rule& rule, Purpose purpose,
                       const RunOptions& options)
    : ExercisedTrade(given, market, options.rule_market), rule_(rule), purpose_(purpose) {
  right.vanilla ? follow_vanilla(market, options) : follow_any(options);
  if (purpose == Purpose::nested) trade.payoff.outcome.reset();
}

RuledTrade::Verdict RuledTrade::decide(Moment& now) const {
  const bool is_watched = purpose_ == Purpose::watch || purpose_ == Purpose::outer;
  ExerciseValues path;
  Expr ends = 0;
  Expr is_taken = 1;
  Expr continuation = not_a_number();
  if (const BoundaryRule* boundary = rule_.boundary()) {
    const double log_level = log(vanilla->level()) + vanilla->log_ratio();
    const Expr lowest = boundary_at(now, *boundary, boundary->lowest, log_level);
    ends = within(now.log_return(0), lowest, boundary_at(now, *boundary, boundary->highest, log_level));
    if (is_watched) path = vanilla->boundary_values(now);
  } else {
    const std::vector<Expr> seen = features->observe(now);
    path = features->exercise_values(seen, {*rule_.regression(), each_in(now)}, each_in(now));
    std::vector<Expr> weights;
    weights.reserve(path.basis.size());
    for (const ByDate& weight : rule_.regression()->weights) weights.push_back(now.each(weight));
    const Expr margin = path.margin(weights);
    continuation = path.continuation(margin);
    ends = path.is_ended(margin);
    if (path.call) is_taken = path.is_taken(margin);
  }

  Expr own = max(path.gain, 0);
  Expr value = own;
  if (!right.vanilla) {
    own = now[{*right.bound_of(right.party())}];
    value = right.is_two_sided() ? select(is_taken, own, now[{*right.most}]) : own;
    continuation = now[{right.paid}] + sign(right.party()) * continuation;
    if (right.fault) ends = select(now[{*right.fault}], 0, ends);
  }
  if (!is_watched) return {ends, value};
  for (const Expr& output : {own, path.is_open(), continuation, path.european, ends, value}) now.output(output);
  if (const std::optional<VanillaOption>& option = right.vanilla)
    now.note_offer(Party::holder, own / now.discount(*option->payments), own, *option->payments);
  return {ends, value};
}

// One more event makes the decisions, and the booked settlement then takes the value that it leaves.
void RuledTrade::follow_any(const RunOptions& options) {
  const std::vector<double>& dates = *right.dates;
  const std::optional<Outcome>& called = booked.outcome;
  const Variable stop = {right.stop};
  PayoffBuilder payoff = builder();
  payoff.on(dates, [&](Moment& now) {
    const auto [ends, value] = decide(now);
    for (const Party party : {Party::holder, Party::issuer}) {
      if (const std::optional<u32>& bound = right.bound_of(party)) now[{*bound}] = closed_offer(party);
    }
    if (purpose_ == Purpose::outer) return;
    Expr& kept = now[{right.stopped_value}];
    kept = select(now[stop], kept, value);
    now[stop] = select(now[stop], now[stop], ends * now.each(ordinals_among(called ? *called->times : dates, dates)));
  });
  // What the payoff's own events made of a path after it stopped does not count.
  if (called || right.fault) {
    payoff.on({booked.last_time()}, [&](Moment& now) {
      if (called) now[{called->state}] = select(now[stop], now[stop], now[{called->state}]);
      if (right.fault) now[{*right.fault}] = select(now[stop], 0, now[{*right.fault}]);
    });
  }
  Payoff& ruled = trade.payoff = std::move(payoff).finish();
  if (!called) ruled.outcome = {right.stop, right.dates};

  // The closing events stay last, unless a decision needs them.
  const auto own_events = std::ssize(booked.events);
  const bool is_early = !dates.empty() && is_before(dates.back(), booked.last_time());
  const auto place = is_early ? static_cast<std::ptrdiff_t>(booked.first_closing_event()) : own_events;
  if (is_early)
    std::rotate(ruled.events.begin() + place, ruled.events.begin() + own_events, ruled.events.begin() + own_events + 1);

  // A blend of two states is no state that a rule could decide on, so each needs a run of its own.
  if (options.sites == nullptr || !changes(booked, *options.sites)) return;
  Sites sites = *options.sites;
  sites.insert(sites.begin() + own_events, ruled.events.size() - booked.events.size(), {});
  if (is_early) std::rotate(sites.begin() + place, sites.begin() + own_events, sites.begin() + own_events + 1);
  ruled = forked(ruled, sites, options.fork, pool);
}

// Its amount is worked out only once, from the level at which the path stopped.
void RuledTrade::follow_vanilla(const MarketData& market, const RunOptions& options) {
  const VanillaOption& option = *right.vanilla;
  const bool is_nested = purpose_ == Purpose::nested;
  PayoffBuilder payoff = builder();
  std::optional<StoppedControl> control;
  if (is_nested && vanilla->has_exact_european()) control = european_control(*vanilla);
  if (!is_nested && trade.sampling.control_variate)
    control = make_stopped_control(*vanilla, *trade.correlation, payoff);
  const TradeMarket own_market(market, underlying);
  std::optional<Hedge> hedge;
  if (options.is_hedged && exercises_early(rule_))
    hedge.emplace(trade, options.elapsed, own_market, rule_.boundary(), payoff);

  const std::vector<double>& dates = features->dates();
  const Variable stop = payoff.outcome(dates);

  // Each of these follows the path until it stops. The level of one asset waits until then.
  const bool single = view.single_asset();
  std::vector<Variable> kept;
  payoff.on(dates, [&](Moment& now) {
    std::vector<Expr> values = {now.discount(*option.payments), single ? now.log_return(0) : now.level()};
    for (const Expr& value : control ? control->observe(now) : std::vector<Expr>()) values.push_back(value);
    if (hedge) values.push_back(hedge->rebalance(now));
    for (const Expr& value : values) {
      Expr& held = now[kept.emplace_back(payoff.variable(0))];
      held = select(now[stop], held, value);
    }
    const Expr ends = decide(now).wants;
    now[stop] = select(now[stop], now[stop], ends * now.ordinal(dates.size()));
  });
  const Variable value = payoff.variable(0);
  payoff.on({dates.back()}, [&](Moment& now) {
    const Expr level = single ? now.level_at(now[kept[1]]) : now[kept[1]];
    now[value] = now[stop] && now[kept[0]] * (option.size * intrinsic(option.option, level, option.strike));
  });

  const auto controlled = [&](Moment& end) {
    std::vector<Expr> values;
    for (std::size_t i = 2; i < kept.size(); ++i) values.push_back(end[kept[i]]);
    return option.size * control->value(values);
  };
  if (control && !is_nested)
    payoff.control_with([&] { return ControlVariate{controlled, option.size * control->mean, largest_weight}; });
  payoff.settle(option.payments->back(), [&](Moment& end) {
    end.add_present_value(hedge ? end[value] - end[kept.back()] : end[value]);
    if (control && is_nested) end.pay(-controlled(end));
  });
  trade.payoff = std::move(payoff).finish();
}

}  // namespace lockstep
