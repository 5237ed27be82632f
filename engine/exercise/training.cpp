// The step back, and the regression that follows each one.
#include "engine/exercise/training.hpp"

#include "engine/exercise/feature_scales.hpp"
#include "engine/exercise/training_paths.hpp"
#include "engine/plan/row_products.hpp"

namespace lockstep {
namespace {

// A path's weight halves where the pilot's margin is this share of the strike for each year between the dates, which is
// about what exercise can gain. With no strike to go by, it is the next share of the margins' standard deviation. The
// weight falls by no more than the last factor.
constexpr double margin_scale = 0.02;
constexpr double spread_scale = 0.25;
constexpr double most_discount = 10;

constexpr double close_share = 0.05;  // of the time that is left

bool has_dividend_between(const TradeMarket& market, double start, double end) {
  return std::ranges::any_of(market.underlying().assets, [&](u32 asset) {
    const auto falls_between = [&](TimedValue paid) {
      return is_before(start, paid.time) && !is_before(end, paid.time);
    };
    return std::ranges::any_of(market.market().assets[asset].dividends, falls_between);
  });
}

// Sets the weights of one date, and returns the standard deviation of the fitted values.
double solve(std::span<const i64> sums, u32 rows, std::size_t date, RegressionRule& rule) {
  for (ByDate& weight : rule.weights) weight[date] = 0;
  const RowProducts products = {sums, rows};
  const double paths = products.of(0, 0);
  if (paths == 0) {
    rule.weights[0][date] = infinity();
    return 0;
  }
  const auto used =
      std::clamp<std::size_t>(static_cast<std::size_t>(paths / paths_per_function), 1, rule.weights.size());
  const std::vector<double> weights = products.fit(static_cast<u32>(used), rows);
  double squares = 0;
  for (u32 i = 0; i < used; ++i) {
    rule.weights[i][date] = weights[i];
    squares += weights[i] * products.of(i, rows);
  }
  return sqrt(max(squares - products.of(0, rows) * products.of(0, rows) / paths, 0.0) / paths);
}

}  // namespace

Training::Training(const BookedTrade& trade, const MarketData& market, const Stages& stages)
    : own_(with_lead(trade, pool_), market),
      plan_(plan_training_paths(own_, market, -lead_time(trade, market))),
      stages_(stages) {
  record_step();
}

RegressionRule Training::scales(Progress& progress) const {
  return feature_scales(plan_.batch(), *own_.features, stages_, progress);
}

// Step i lies between date i and the one before it. A path carries the value that it ends with, less any hedge's gains.
void Training::record_step() {
  PayoffBuilder payoff(pool_, own_.underlying.assets, own_.underlying.level);
  const Variable carried = payoff.variable(0);
  std::vector<Variable> stored;
  while (stored.size() < 2 * features()) stored.push_back(payoff.variable(0));

  payoff.on({0}, [&](Moment& now) {
    const auto column = [&](ColumnSource source) {
      columns_.push_back(std::move(source));
      return now.each({});
    };
    // With the account. `back` is 0 for the later date, and 1 for the earlier.
    const auto exercise_values = [&](u32 back) {
      std::vector<Expr> values;
      values.reserve(features());
      for (u32 i = 0; i < features(); ++i) values.push_back(now[stored[back * features() + i]]);
      const OnDate on_date = [&](std::vector<double> by_date) {
        return column([back, by_date = std::move(by_date)](const Fitting& fit) { return by_date[fit.later - back]; });
      };
      DateScales rule;
      for (u32 i = 0; i < own_.features->set().scaled(); ++i) {
        rule.centres.push_back(column([=](const Fitting& fit) { return fit.rule.centres[i][fit.later - back]; }));
        rule.scales.push_back(column([=](const Fitting& fit) { return fit.rule.scales[i][fit.later - back]; }));
      }
      if (!own_.right.vanilla) {
        rule.floor = column([back](const Fitting& fit) { return fit.rule.floors[fit.later - back]; });
        rule.unit = column([](const Fitting& fit) { return fit.rule.unit; });
      }
      return std::pair(own_.features->exercise_values(values, rule, on_date), values.back());
    };
    const auto margin_on = [&](const ExerciseValues& path, u32 Fitting::*date) {
      std::vector<Expr> weights;
      weights.reserve(path.basis.size());
      for (std::size_t i = 0; i < path.basis.size(); ++i)
        weights.push_back(column([=](const Fitting& fit) { return fit.rule.weights[i][fit.*date]; }));
      return path.margin(weights);
    };
    const auto [earlier, earlier_account] = exercise_values(1);
    const auto [later, later_account] = exercise_values(0);

    const Expr is_last = column([last = dates() - 1](const Fitting& fit) { return fit.later == last ? 1.0 : 0.0; });
    const Expr margin = margin_on(later, &Fitting::later);
    const Expr taken = later.call ? select(later.is_taken(margin), later.gain, *later.call) : later.gain;
    now[carried] = select(later.is_ended(margin), taken - later_account, select(is_last, -later_account, now[carried]));

    // Only the side of a decision matters, so a path weighs less the surer that is.
    const Expr per_unit = 1 / earlier.unit;
    const Expr pilot = margin_on(earlier, &Fitting::pilot);
    const Expr closeness = column([](const Fitting& fit) { return fit.closeness; });
    Expr distance = own_.right.vanilla ? max(pilot, 0) : abs(pilot);
    if (earlier.call) distance = min(abs(pilot - earlier.gain * per_unit), abs(pilot - *earlier.call * per_unit));
    Expr divisor = min(1 + distance * closeness, most_discount);
    // So does a call's path whose noise has grown with its value.
    if (own_.right.vanilla && own_.right.vanilla->option == Option::call)
      divisor *= 1 + 2.0 * max(earlier.gain, 0) * per_unit;

    const Expr holding = now[carried] + earlier_account;
    const Expr target = (holding - earlier.base()) * per_unit;
    const Expr weight = (own_.right.vanilla ? earlier.is_open() : earlier.is_fitted() && finite(target)) && 1 / divisor;
    for (const Expr& function : earlier.basis) now.output(weight && weight * function);
    if (!own_.right.vanilla) {
      const Expr has_offer = earlier.call ? finite(earlier.gain) || finite(*earlier.call) : finite(earlier.gain);
      now.output(has_offer && holding * per_unit < -1e-12);
    }
    now.output(weight && weight * target);
  });
  step_ = std::move(payoff).finish().events.front();
  if (step_.constants->size() + step_.columns.size() > StepBack::most_numbers)
    throw std::logic_error("too large a basis");
}

// Where the dates are close, the later one's fit will do as the pilot. Otherwise that is a fit with equal weights.
void Training::fit_vanilla_date(u32 later, const Regress& regress, RegressionRule& rule) const {
  const u32 date = later - 1;
  const std::vector<double>& times = own_.features->dates();
  const double gap = times[later] - times[date];
  const bool is_close = is_finite(rule.weights[0][later]) && gap < close_share * (times.back() - times[later]) &&
                        !has_dividend_between(own_.view, times[date], times[later]);
  const auto fit_with = [&](u32 pilot) {
    solve(regress({rule, later, pilot, 1 / (margin_scale * max(gap, 1e-3))}), basis_size(), date, rule);
  };
  fit_with(is_close ? later : date);
  if (!is_close && is_finite(rule.weights[0][date])) fit_with(date);
}

// If holding on cost no path anything, an offer of nothing is never taken, and such paths stay out of the fit.
void Training::fit_date(u32 later, const Regress& regress, RegressionRule& rule) const {
  const u32 date = later - 1;
  const u32 losses = basis_size() - 1;
  rule.floors[date] = rule.floors[later];
  // A fit that finds another floor is made again with that.
  const auto fit_with = [&](const Fitting& fitting) {
    std::span<const i64> sums = regress(fitting);
    const double floor = RowProducts{sums, basis_size()}.of(losses, losses) == 0 ? 0 : -hopeless_loss * rule.unit;
    if (std::exchange(rule.floors[date], floor) != floor) sums = regress(fitting);
    return solve(sums, basis_size(), date, rule);
  };
  const double spread = fit_with({.rule = rule, .later = later, .pilot = date, .is_pilot = true});
  if (spread == 0) rule.weights[0][date] = 0;
  fit_with({rule, later, date, spread > 0 ? 1 / (spread_scale * spread) : 0});
}

void Training::decide_today(const RegressionRule& fitted, Rule& rule) const {
  const ExerciseRight& right = own_.right;
  const ExerciseValues today =
      own_.features->exercise_values(own_.features->observe_today(), {fitted, on_first_date}, on_first_date);
  std::vector<Expr> weights;
  weights.reserve(fitted.weights.size());
  for (const ByDate& weight : fitted.weights) weights.emplace_back(weight.front());
  const double continuation = *today.continuation(today.margin(weights)).number();
  if (!is_finite(continuation)) return;
  const double holding = (*own_.booked.states)[right.paid] + sign(right.party()) * continuation;
  rule.continuation_today = holding;
  rule.exercises_today = today.is_open().number() != 0 && right.value_today(holding) != holding;
}

Rule Training::fit(RegressionRule fitted, const Backend& step_back) const {
  fitted.weights.assign(basis_size() - (own_.right.vanilla ? 0 : 1), ByDate(dates()));
  fitted.weights[0].back() = -infinity();  // so that holding on is worth its floor, of 0
  StepBack step = {.dates = dates()};
  std::ranges::copy(*step_.constants, step.numbers);
  std::vector<i64> sums(sum_count());
  const Regress regress = [&](const Fitting& fitting) -> std::span<const i64> {
    step.later = fitting.later;
    step.earlier = fitting.later - 1;
    step.is_pilot = fitting.is_pilot;
    for (std::size_t k = 0; k < columns_.size(); ++k) step.numbers[first_column() + k] = columns_[k](fitting);
    step_back(step, sums);
    return sums;
  };
  for (u32 later = dates() - 1; later > (own_.decides_today() ? 0 : 1); --later)
    own_.right.vanilla ? fit_vanilla_date(later, regress, fitted) : fit_date(later, regress, fitted);

  Rule rule = {};
  if (own_.decides_today()) decide_today(fitted, rule);
  for (auto* table : {&fitted.centres, &fitted.scales, &fitted.weights}) {
    for (ByDate& values : *table) values.erase(values.begin());
  }
  if (!fitted.floors.empty()) fitted.floors.erase(fitted.floors.begin());
  rule.form = std::move(fitted);
  return rule;
}

}  // namespace lockstep
