// The value is convex in the price and the payoff is linear where it pays, so exercise is right on one interval.
#include "engine/exercise/boundary.hpp"

#include "engine/exercise/exercised_trade.hpp"
#include "engine/exercise/lattice.hpp"
#include "engine/plan/plan.hpp"
#include "engine/program/vanilla.hpp"
#include "models/common/cubic_weights.hpp"

namespace lockstep {
namespace {

constexpr std::size_t rows_per_vol = 3;  // of the lattice, for each vol of the rule

// Exercise must gain more than rounding could, as a share of the strike plus the level. A tie would not move the price,
// but it would move rho.
constexpr double least_margin = 1e-11;

// In the log of the price over the forward.
struct Interval {
  double low, high;
  bool is_empty, is_open_below, is_open_above;
};

// Where the margin changes sign, between a node and the next.
double crossing(std::span<const double> ratios, std::span<const double> margins, std::size_t node) {
  const std::size_t first = std::clamp<std::size_t>(node, 1, ratios.size() - 3) - 1;
  std::array sides = {ratios[node], ratios[node + 1]};
  for (int i = 0; i < 12; ++i) {
    const double middle = (sides[0] + sides[1]) / 2;
    double margin = 0;
    for (std::size_t k = first; const double weight : cubic_weights(&ratios[first], middle))
      margin += weight * margins[k++];
    sides.at((margin > 0) == (margins[node] > 0) ? 0 : 1) = middle;
  }
  return log((sides[0] + sides[1]) / 2);
}

// The run of nodes that gains most. With none, it closes where exercise comes nearest to paying.
Interval best_interval(std::span<const double> ratios, std::span<const double> margins) {
  std::size_t best_first = 0;
  std::size_t best_last = 0;
  double best = 0;
  double sum = 0;
  for (std::size_t i = 0, first = 0; i < margins.size(); ++i) {
    if (sum == 0) first = i;
    sum = margins[i] > 0 ? sum + margins[i] : 0;
    if (sum > 0 && sum >= best) std::tie(best_first, best_last, best) = std::tuple(first, i, sum);
  }
  if (best == 0) {
    const double nearest = log(ratios[std::ranges::max_element(margins) - margins.begin()]);
    return {.low = nearest, .high = nearest, .is_empty = true, .is_open_below = true, .is_open_above = true};
  }
  const bool is_open_below = best_first == 0;
  const bool is_open_above = best_last + 1 == ratios.size();
  return {.low = is_open_below ? log(ratios.front()) : crossing(ratios, margins, best_first - 1),
          .high = is_open_above ? log(ratios.back()) : crossing(ratios, margins, best_last),
          .is_empty = false,
          .is_open_below = is_open_below,
          .is_open_above = is_open_above};
}

class Induction {
 public:
  Induction(const BookedTrade& trade, const MarketData& market, const Stages& stages)
      : own_(trade, market),
        plan_(with_draws(paths_of(trade, market), {}), market, {&trade.payoff}),
        lattice_(own_.view.asset(0), batch_, dates().size(), stages),
        gains_(lattice_.ratios().size()),
        floors_(gains_.size()),
        margins_(gains_.size()) {
    for (std::size_t row = 0; row < lattice_.vols().size(); row += rows_per_vol)
      rule_.vols.push_back(lattice_.vols()[row]);
    rule_.lowest.assign(rule_.vols.size(), ByDate(dates().size(), infinity()));
    rule_.highest.assign(rule_.vols.size(), ByDate(dates().size(), -infinity()));
  }

  // visit(date, lattice) sees the value of holding on, on each date before the last.
  template <class Visit>
  Rule run(ThreadPool& threads, Progress& progress, const Visit& visit) && {
    for (std::size_t date = dates().size(); date-- > 0;) {
      step_back_to(dates()[date], threads, progress);
      if (date + 1 < dates().size()) visit(date, lattice_);
      exercise(date);
    }
    Rule rule = {std::move(rule_)};
    if (!own_.decides_today()) return rule;
    step_back_to(0, threads, progress);

    const double floor = keeps_forward(own_.view.asset(0), 0, dates().front()) ? gain(0, 1) : 0;
    rule.continuation_today = max(lattice_.value_at(0, batch_.starts().back()), floor);
    rule.exercises_today = own_.best_offer_today() - *rule.continuation_today >
                           least_margin * option_.size * (option_.strike + features_.level());
    return rule;
  }

 private:
  const std::vector<double>& dates() const { return features_.dates(); }

  void step_back_to(double time, ThreadPool& threads, Progress& progress) {
    while (lattice_.steps_left() > 0 && is_before(time, batch_.times[lattice_.steps_left() - 1])) {
      lattice_.step_back(threads, progress);
    }
  }

  double forward(std::size_t date) const {
    return features_.level() * exp(own_.view.asset(0).forward_growth(0, dates()[date]));
  }

  // The present value of exercise at a multiple of the forward.
  double gain(std::size_t date, double ratio) const {
    return features_.discounts()[date] * sign(option_.option) * (forward(date) * ratio - option_.strike);
  }

  void exercise(std::size_t date) {
    const bool is_last = date + 1 == dates().size();
    // Waiting for the next date is worth at least the payoff at its forward, which lies at the same node.
    const bool has_floor = !is_last && keeps_forward(own_.view.asset(0), dates()[date], dates()[date + 1]);
    const std::span<const double> ratios = lattice_.ratios();
    const double at_zero = gain(date, 0);
    const double slope = features_.discounts()[date] * sign(option_.option) * forward(date);
    for (std::size_t i = 0; i < ratios.size(); ++i) {
      floors_[i] = has_floor ? max(gains_[i], 0.0) : 0;
      gains_[i] = at_zero + slope * ratios[i];
    }
    std::vector<Interval> intervals;
    for (std::size_t row = 0; row < lattice_.vols().size(); ++row) {
      const std::span<double> values = lattice_.row(row);
      if (row % rows_per_vol == 0) {
        for (std::size_t i = 0; i < ratios.size(); ++i)
          margins_[i] =
              (gains_[i] - max(values[i], floors_[i])) / (abs(at_zero) + abs(slope) * ratios[i]) - least_margin;
        intervals.push_back(best_interval(ratios, margins_));
      }
      for (std::size_t i = 0; i < ratios.size(); ++i) values[i] = max(max(values[i], floors_[i]), gains_[i]);
    }
    is_last ? exercise_in_the_money() : set_ends(date, intervals);
  }

  void exercise_in_the_money() {
    const bool is_put = option_.option == Option::put;
    for (ByDate& lowest : rule_.lowest) lowest.back() = is_put ? -infinity() : log(option_.strike);
    for (ByDate& highest : rule_.highest) highest.back() = is_put ? log(option_.strike) : infinity();
  }

  // An interval that reaches the last node on the side of the money goes on for ever.
  void set_ends(std::size_t date, const std::vector<Interval>& intervals) {
    if (std::ranges::all_of(intervals, &Interval::is_empty)) return;
    const bool is_put = option_.option == Option::put;
    const bool is_open = std::ranges::all_of(intervals, is_put ? &Interval::is_open_below : &Interval::is_open_above);
    const double log_forward = log(forward(date));
    const double edge = log(is_put ? lattice_.ratios().front() : lattice_.ratios().back());
    for (std::size_t k = 0; k < intervals.size(); ++k) {
      const Interval& interval = intervals[k];
      const bool at_edge = is_open && interval.is_empty;
      rule_.lowest[k][date] = is_open && is_put ? -infinity() : log_forward + (at_edge ? edge : interval.low);
      rule_.highest[k][date] = is_open && !is_put ? infinity() : log_forward + (at_edge ? edge : interval.high);
    }
  }

  ExercisedTrade own_;
  const VanillaFeatures& features_ = *own_.vanilla;
  const VanillaOption& option_ = features_.option();
  Plan plan_;  // for its steps alone
  const Batch& batch_ = plan_.batch();
  Lattice lattice_;
  BoundaryRule rule_;
  std::vector<double> gains_, floors_, margins_;  // at each node
};

}  // namespace

Rule find_boundary(const BookedTrade& trade, const MarketData& market, const Stages& stages, ThreadPool& threads,
                   Progress& progress) {
  return Induction(trade, market, stages).run(threads, progress, [](std::size_t, Lattice&) {});
}

std::vector<double> continuations_along(std::span<const Pair<double>> path, const BookedTrade& trade,
                                        const MarketData& market, const Stages& stages) {
  std::vector<double> values(path.size());
  ThreadPool alone(1);
  Progress unwatched;
  Induction(trade, market, stages).run(alone, unwatched, [&](std::size_t date, Lattice& lattice) {
    if (date < path.size()) values[date] = lattice.value_at(path[date].first, path[date].second);
  });
  return values;
}

}  // namespace lockstep
