// The step back, and the regression that follows each one.
#include "engine/exercise/training.hpp"

#include "engine/cpu/trace.hpp"
#include "engine/exercise/hedge.hpp"
#include "engine/plan/plan.hpp"
#include "engine/trade/time_grid.hpp"
#include "models/common/least_squares.hpp"

namespace lockstep {
namespace {

constexpr double paths_per_function = 24;  // with fewer, the last basis functions are left out

// A path's weight halves where the pilot's margin is this share of the strike for each year between the dates, which is
// about what exercise can gain. It falls by no more than the next factor.
constexpr double margin_scale = 0.02;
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

// Sets the weights of one date.
void solve(std::span<const i64> sums, std::size_t date, RegressionRule& rule) {
  const std::size_t size = rule.weights.size();
  const auto product = [&](std::size_t i, std::size_t j) {
    return FixedSum::value(&sums[(i * (2 * size + 1 - i) / 2 + j) * FixedSum::digits]);
  };
  for (ByDate& weight : rule.weights) weight[date] = 0;
  const double paths = product(0, 0);
  if (paths == 0) {
    rule.weights[0][date] = infinity();
    return;
  }
  const auto used = std::clamp<std::size_t>(static_cast<std::size_t>(paths / paths_per_function), 1, size);
  std::vector<double> gram(used * used);
  std::vector<double> moments(used);
  for (std::size_t i = 0; i < used; ++i) {
    moments[i] = product(i, size);
    for (std::size_t j = i; j < used; ++j) gram[i * used + j] = gram[j * used + i] = product(i, j);
  }
  const std::vector<double> weights = least_squares(gram, moments);
  for (std::size_t i = 0; i < used; ++i) rule.weights[i][date] = is_finite(weights[i]) ? weights[i] : 0;
}

// Its first date is today, which the paths reach after the lead time.
BookedTrade with_lead(BookedTrade trade, Pool& pool) {
  trade.sampling.generator = Generator::philox;
  std::vector<double> dates = *trade.payoff.right->dates;
  dates.insert(dates.begin(), 1e-15);  // a step cannot end at 0
  trade.payoff.right->dates = pool.keep(std::move(dates));
  return trade;
}

}  // namespace

// Not so long that a forward drifts far against its spread, a variance forgets where it was, or one step is too few.
double lead_time(const BookedTrade& trade, const MarketData& market) {
  const std::vector<double>& dates = *trade.payoff.right->dates;
  double lead = dates.back() / 10;
  for (const u32 index : trade.payoff.assets) {
    const AssetData& asset = market.assets[index];
    const double carry = asset.forward_growth(-lead, 0);
    const double variance = asset.diffusion->variance(lead);
    if (4 * carry * carry > variance) lead *= variance / (4 * carry * carry);
    lead = min(lead, min(asset.diffusion->longest_lead(), 1 / max(asset.least_steps_per_year(), 1e-9)));
  }
  return lead;
}

Training::Training(const BookedTrade& trade, const MarketData& market, const Stages& stages, Progress& progress)
    : stages_(stages), own_(with_lead(trade, pool_), market), plan_(plan_paths(market, -lead_time(trade, market))) {
  scale_features(progress);
  record_step();
}

Plan Training::plan_paths(const MarketData& market, double start) {
  PayoffBuilder payoff = own_.builder();
  const Variable nothing = payoff.variable(0);
  const Hedge hedge(own_.trade, start, own_.right, own_.view, nullptr, payoff);
  payoff.on(own_.features.dates(), [&](Moment& now) {
    for (const Expr& feature : own_.features.observe(now)) now.output(feature);
    now.output(hedge.rebalance(now));
  });
  payoff.settle(own_.right.last_payment, [&](Moment& end) { end.pay(end[nothing]); });
  own_.trade.payoff = std::move(payoff).finish();
  const DrawSpec draws = {.first_stream = first_training_stream,
                          .samples = divide_up(own_.trade.sampling.training_paths, tile_lanes) * tile_pairs,
                          .sample_paths = 2,
                          .lane_samples = 1};
  return {with_draws(paths_of(own_.trade, market, start), draws), market, PlannedPayoff{&own_.trade.payoff}};
}

// By the mean and the standard deviation of the first few paths.
void Training::scale_features(Progress& progress) {
  const u32 count = own_.features.set().scaled();
  scaling_.centres.resize(count);
  scaling_.scales.resize(count);
  const Trace first_paths =
      trace(batch(), {0, 2 * chunk_lanes}, {.events = {batch().events.front().code->outputs}}, stages_, progress);
  for (u32 date = 0; date < dates(); ++date) {
    for (u32 i = 0; i < count; ++i) {
      double paths = 0;
      double sum = 0;
      double squares = 0;
      for (u32 k = 0; k < 2 * chunk_lanes; ++k) {
        const double value = first_paths.events.front().results.at(date, i)[by_halves(k, chunk_lanes)];
        if (!is_finite(value)) continue;
        ++paths;
        sum += value;
        squares += value * value;
      }
      const double mean = paths > 0 ? sum / paths : 0;
      const double variance = squares / max(paths, 1.0) - mean * mean;
      scaling_.centres[i].push_back(mean);
      scaling_.scales[i].push_back(variance > 1e-13 * mean * mean ? 1 / sqrt(variance) : 0);
    }
  }
}

// Step i lies between date i and the one before it. A path carries its value less the hedge's gains when it stops.
void Training::record_step() {
  PayoffBuilder payoff = own_.builder();
  const Variable carried = payoff.variable(0);
  std::vector<Variable> stored;
  while (stored.size() < 2 * features()) stored.push_back(payoff.variable(0));

  payoff.on({0}, [&](Moment& now) {
    // With the hedge's gains.
    const auto exercise_values = [&](bool is_later) {
      std::vector<Expr> values;
      values.reserve(features());
      for (u32 i = 0; i < features(); ++i) values.push_back(now[stored[(is_later ? 0 : features()) + i]]);
      const OnDate on_date = [&](std::vector<double> by_date) {
        if (!is_later) by_date.insert(by_date.begin(), 0);
        return now.each(std::move(by_date));
      };
      return std::pair(own_.features.exercise_values(values, scaling_, on_date), values.back());
    };
    const auto [earlier, earlier_gains] = exercise_values(false);
    const auto [later, later_gains] = exercise_values(true);
    std::vector<double> is_last(dates());
    is_last.back() = 1;
    const Expr held = select(now.each(is_last), -later_gains, now[carried]);

    std::vector<double> closeness(dates());
    for (u32 i = 1; i < dates(); ++i)
      closeness[i] = 1 / (margin_scale * max(own_.features.dates()[i] - own_.features.dates()[i - 1], 1e-3));
    const Expr per_margin = now.each(closeness);

    // The last columns are the later date's rule, and then a pilot fit for the earlier date.
    const auto columns = [&] {
      std::vector<Expr> weights;
      while (weights.size() < later.basis.size()) weights.push_back(now.each({}));
      return weights;
    };
    now[carried] = select(later.could_pay() && later.margin(columns()) < 0, later.gain - later_gains, held);

    // Only the margin's sign matters, so a path weighs less the surer that is. So does a call's path whose noise has
    // grown with its value.
    const Expr per_unit = 1 / earlier.unit;
    Expr divisor = min(1 + max(earlier.margin(columns()), 0) * per_margin, most_discount);
    if (own_.right.option == Option::call) divisor *= 1 + 2.0 * max(earlier.gain, 0) * per_unit;
    const Expr weight = earlier.could_pay() && 1 / divisor;
    for (const Expr& function : earlier.basis) now.output(weight && weight * function);
    now.output(weight && weight * ((now[carried] + earlier_gains - earlier.gain) * per_unit));
  });
  step_ = std::move(payoff).finish().events.front();
  if (step_.constants->size() + step_.columns.size() > StepBack::most_numbers)
    throw std::logic_error("too large a basis");
}

Rule Training::fit(const Backend& step_back) const {
  RegressionRule fitted = scaling_;
  fitted.weights.assign(basis_size(), ByDate(dates()));
  fitted.weights[0].back() = -infinity();
  StepBack step = {.dates = dates()};
  std::ranges::copy(*step_.constants, step.numbers);
  std::vector<i64> sums(sum_count());
  for (u32 i = dates() - 1; i > (own_.today > 0 ? 0 : 1); --i) {
    step.later = i;
    step.earlier = i - 1;
    const auto regress = [&](u32 pilot) {
      double* column = step.numbers + first_column();
      for (std::size_t k = 0; k + 2 * basis_size() < step_.columns.size(); ++k)
        *column++ = (*step_.columns[k].values)[i];
      for (const ByDate& weight : fitted.weights) *column++ = weight[i];
      for (const ByDate& weight : fitted.weights) *column++ = weight[pilot];
      step_back(step, sums);
      solve(sums, i - 1, fitted);
    };
    // Where the dates are close, the later one's fit will do as the pilot. Otherwise that is a fit with equal weights.
    const std::vector<double>& times = own_.features.dates();
    const bool is_close = is_finite(fitted.weights[0][i]) &&
                          times[i] - times[i - 1] < close_share * (times.back() - times[i]) &&
                          !has_dividend_between(own_.view, times[i - 1], times[i]);
    regress(is_close ? i : i - 1);
    if (!is_close && is_finite(fitted.weights[0][i - 1])) regress(i - 1);
  }

  Rule rule = {};
  if (own_.today > 0) {
    const ExerciseValues today = own_.features.exercise_values(own_.features.observe_today(), fitted, on_first_date);
    std::vector<Expr> weights;
    weights.reserve(basis_size());
    for (const ByDate& weight : fitted.weights) weights.emplace_back(weight.front());
    const double continuation = max(*today.continuation(weights).number(), *today.floor.number());
    if (is_finite(continuation)) rule.continuation_today = continuation;
    rule.exercises_today = today.could_pay().number() != 0 && own_.today > continuation;
  }
  for (auto* table : {&fitted.centres, &fitted.scales, &fitted.weights}) {
    for (ByDate& values : *table) values.erase(values.begin());
  }
  rule.form = std::move(fitted);
  return rule;
}

}  // namespace lockstep
