// The step back, and the regression that follows each one.
#include "engine/exercise/training.hpp"

#include "engine/cpu/walker.hpp"
#include "engine/exercise/boundary.hpp"
#include "engine/plan/layout.hpp"
#include "models/least_squares.hpp"

namespace lockstep {
namespace {

constexpr double paths_per_term = 24;  // with fewer, the last terms are left out

// Sets the weights of one date.
void solve(std::span<const i64> sums, std::size_t date, Rule& rule) {
  const std::size_t terms = rule.weights.size();
  const auto product = [&](std::size_t i, std::size_t j) {
    return FixedSum::value(&sums[(i * (2 * terms + 1 - i) / 2 + j) * FixedSum::digits]);
  };
  const double paths = product(0, 0);
  if (paths == 0) {
    rule.weights[0][date] = infinity();
    return;
  }
  const auto used = std::clamp<std::size_t>(static_cast<std::size_t>(paths / paths_per_term), 1, terms);
  std::vector<double> gram(used * used);
  std::vector<double> moments(used);
  for (std::size_t i = 0; i < used; ++i) {
    moments[i] = product(i, terms);
    for (std::size_t j = i; j < used; ++j) gram[i * used + j] = gram[j * used + i] = product(i, j);
  }
  const std::vector<double> weights = least_squares(gram, moments);
  for (std::size_t i = 0; i < used; ++i) rule.weights[i][date] = is_finite(weights[i]) ? weights[i] : 0;
}

}  // namespace

Training::Training(const BookedTrade& trade, const MarketData& market, const Stages& stages, Progress& progress)
    : stages_(stages), own_(trade, market) {
  PayoffBuilder payoff = own_.builder();
  const Variable nothing = payoff.variable(0);
  payoff.on(own_.features.dates(), [&](Moment& now) {
    for (const Expr& feature : own_.features.observe(now)) now.output(feature);
  });
  payoff.settle(own_.right.last_payment, [&](Moment& end) { end.pay(end[nothing]); });
  own_.trade.payoff = std::move(payoff).finish();
  own_.trade.sampling.generator = Generator::philox;
  batch_ = lay_out(own_.trade, market);
  draw_apart(batch_, first_training_stream, ((trade.sampling.training_paths - 1) / tile_lanes + 1) * tile_pairs);
  scale_features(progress);
  record_step();
}

double Training::cost() const {
  const double steps_back =
      dates() * (static_cast<double>(step_code().instructions.size()) + product_count(terms())) / 20;
  return static_cast<double>(tiles() * tile_lanes) * (batch_.path_cost + steps_back);
}

// By the mean and the standard deviation of the first few paths.
void Training::scale_features(Progress& progress) {
  const u32 count = own_.features.set().scaled();
  scaling_.centres.resize(count);
  scaling_.scales.resize(count);
  Walker walker(batch_, stages_, chunk_lanes, &progress);
  walker.seek(0);
  walker.walk([&](u32 /*step*/, const Batch::Event* event) {
    for (u32 i = 0; event != nullptr && i < count; ++i) {
      double paths = 0;
      double sum = 0;
      double squares = 0;
      for (u32 lane = 0; lane < 2 * chunk_lanes; ++lane) {
        const double value = walker.result(event->code->outputs[i], lane);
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
  });
}

// Step i lies between date i and the one before it, which for step 0 is today. Where the European value is exact, a
// path carries only what it gains over that, which has far less variance (Rasmussen 2005).
void Training::record_step() {
  const Features& features = own_.features;
  PayoffBuilder payoff = own_.builder();
  const Variable carried = payoff.variable(0);
  const Variable kept =
      payoff.variable(0);  // of the later date: its European value or, with one factor, all that it carries
  std::vector<Variable> stored;
  while (stored.size() < 2 * this->features()) stored.push_back(payoff.variable(0));
  payoff.on({0}, [&](Moment& now) {
    const auto appraise = [&](bool is_later, std::optional<Expr> european) {
      std::vector<Expr> values;
      values.reserve(this->features());
      for (u32 i = 0; i < this->features(); ++i) values.push_back(now[stored[(is_later ? 0 : this->features()) + i]]);
      const OnDate on_date = [&](std::vector<double> by_date) {
        const double repeated = is_later ? by_date.back() : by_date.front();
        by_date.insert(is_later ? by_date.end() : by_date.begin(), repeated);
        return now.each(std::move(by_date));
      };
      return features.appraise(values, scaling_, on_date, european);
    };
    const Appraisal earlier = appraise(false, {});
    const bool exact = features.has_exact_european();
    const auto on_exercise = [&](const Appraisal& path) { return exact ? path.gain - path.european : path.gain; };
    std::vector<double> is_today(dates() + 1);
    is_today[0] = 1;
    const Expr today = now.each(is_today);
    // The later date's rule is in the last columns.
    if (features.has_one_factor()) {
      const std::vector<Expr> interval = placeholders(now, 2);
      now[carried] = select(within(now[stored[0]], interval[0], interval[1]), now[kept], now[carried]);
      now[kept] = on_exercise(earlier);
    } else {
      const Appraisal later = appraise(true, now[kept]);
      const Expr exercises =
          later.could_pay() && later.gain > later.continuation(placeholders(now, later.terms.size()));
      now[carried] = select(exercises, on_exercise(later), now[carried]);
      now[kept] = earlier.european;
    }
    const Expr counts = today || earlier.could_pay();
    // A call's noise grows with its value, so such paths weigh less.
    const bool is_weighted = !exact && own_.right.option == Option::call;
    const Expr weight = is_weighted ? select(today, 1, 1 / (1 + 2.0 * max(earlier.gain, 0) * (1 / earlier.unit))) : 1;
    const auto output = [&](Expr value) { now.output(counts && (is_weighted ? weight * value : value)); };
    std::ranges::for_each(earlier.terms, output);
    output((exact ? now[carried] : now[carried] - select(today, 0, earlier.european)) * (1 / earlier.unit));
  });
  step_ = std::move(payoff).finish().events.front();
  if (step_.constants->size() + step_.columns.size() > StepBack::most_numbers) throw std::logic_error("too many terms");
}

Rule Training::fit(const Backend& step_back) const {
  Rule rule = scaling_;
  rule.weights.assign(terms(), Rule::ByDate(dates()));
  rule.weights[0].back() = -infinity();
  std::optional<BoundaryFinder> boundaries;
  if (own_.features.has_one_factor()) {
    rule.lowest.assign(dates(), infinity());
    rule.highest.assign(dates(), -infinity());
    boundaries.emplace(own_.features, rule, stages_);
  }
  // Past the last date, it never exercises.
  const auto rule_on = [&](u32 date) {
    std::vector<double> numbers(boundaries ? 2 : terms());
    numbers[0] = infinity();
    if (date == dates()) return numbers;
    for (u32 k = 0; k < numbers.size(); ++k) numbers[k] = rule.weights[k][date];
    if (!boundaries) return numbers;
    boundaries->find(date, rule);
    const double log_level = log(own_.features.level());
    return std::vector{rule.lowest[date] - log_level, rule.highest[date] - log_level};
  };

  StepBack step = {.dates = dates()};
  std::ranges::copy(*step_.constants, step.numbers);
  std::vector<i64> sums(sum_count());
  for (u32 i = dates() + 1; i-- > 0;) {
    const std::vector<double> last_columns = rule_on(i);
    if (i == 0 && own_.today <= 0) break;
    step.later = std::min(i, dates() - 1);
    step.earlier = std::max(i, 1U) - 1;
    double* column = step.numbers + first_column();
    for (std::size_t k = 0; k + last_columns.size() < step_.columns.size(); ++k)
      *column++ = (*step_.columns[k].values)[i];
    std::ranges::copy(last_columns, column);
    step_back(step, sums);
    if (i == 0) {
      const double mean = FixedSum::value(&sums[terms() * FixedSum::digits]) / FixedSum::value(sums.data());
      rule.continuation_today = mean * own_.features.units().front() +
                                (own_.features.has_exact_european() ? own_.features.european_today() : 0);
      rule.exercises_today = own_.today > *rule.continuation_today;
    } else if (i < dates()) {
      solve(sums, i - 1, rule);
    }
  }

  return rule;
}

}  // namespace lockstep
