// The value is convex in the price and the payoff is linear where it pays, so exercise is right on one interval. This
// takes the one on which the regression expects most gain, which also ignores what a polynomial does far from its data.
#include "engine/exercise/boundary.hpp"

namespace lockstep {
namespace {

// In standard deviations: close together in the middle, and far enough out for a jump.
struct Grid {
  std::array<double, tile_lanes> points = {}, weights = {};

  Grid() {
    for (u32 i = 0; i < tile_lanes; ++i) {
      const double t = 2.0 * i / (tile_lanes - 1) - 1;
      const double cube = t * t * t;
      const double u = points[i] = t * (4 + 46 * cube * cube);
      weights[i] = (exp(-u * u / 2) + 1e-4 / (1 + u * u * u * u)) * (4 + 7 * 46 * cube * cube);
    }
  }
};

// The first and the last point of the run with the largest sum, if that is above 0.
std::optional<std::pair<u32, u32>> best_run(const Grid& grid, Operand margins) {
  std::optional<std::pair<u32, u32>> best;
  double best_sum = 0;
  double sum = 0;
  for (u32 i = 0, first = 0; i < tile_lanes; ++i) {
    if (sum <= 0) std::tie(first, sum) = std::pair(i, 0.0);
    sum += grid.weights[i] * margins[i];
    if (sum >= best_sum && margins[i] > 0) std::tie(best, best_sum) = std::pair(std::pair(first, i), sum);
  }
  return best;
}

Event record_margin(const Features& features, const Rule& rule, Pool& pool) {
  PayoffBuilder payoff(pool, {}, features.market().exposure().level);
  const Variable log_return = payoff.variable(0);
  payoff.on(features.dates(), [&](Moment& now) {
    const Appraisal path = features.appraise({now[log_return]}, rule, each_in(now));
    const Expr margin =
        (path.gain - max(path.floor, path.continuation(placeholders(now, path.terms.size())))) / path.unit;
    now.output(min(max(margin - 1e-12, -1.0), 1.0));
  });
  return std::move(payoff).finish().events.front();
}

}  // namespace

BoundaryFinder::BoundaryFinder(const Features& features, const Rule& rule, const Stages& stages)
    : features_(features), margin_(record_margin(features, rule, pool_)), calculator_(*margin_.code, 1, stages) {}

void BoundaryFinder::find(std::size_t date, Rule& rule) {
  const bool is_put = features_.right().option == Option::put;
  if (date + 1 == features_.dates().size()) {
    rule.lowest[date] = is_put ? -infinity() : log(features_.right().strike);
    rule.highest[date] = is_put ? log(features_.right().strike) : infinity();
    return;
  }
  static const Grid grid;
  const double deviation = max(sqrt(features_.market().asset(0).rough_variance(features_.dates()[date])), 1e-9);
  double* const x = calculator_.state(0);
  for (u32 i = 0; i < tile_lanes; ++i)
    x[i] = rule.centres[0][date] + std::clamp(deviation * grid.points[i], -300.0, 300.0);
  std::vector<double> columns(margin_.columns.size() - rule.weights.size());
  for (std::size_t k = 0; k < columns.size(); ++k) columns[k] = (*margin_.columns[k].values)[date];
  for (const Rule::ByDate& weight : rule.weights) columns.push_back(weight[date]);
  const Operand margins = *calculator_.run(margin_.constants->data(), columns.data());
  const auto run = best_run(grid, margins);
  if (!run) return;
  const double log_level = log(features_.level());
  const auto crossing = [&](u32 inside, u32 outside) {
    const double share = margins[outside] < 0 ? margins[inside] / (margins[inside] - margins[outside]) : 0;
    return log_level + x[inside] + (x[outside] - x[inside]) * share;
  };
  // Deep in the money and past the data, it goes on for ever.

  const auto [first, end] = *run;
  rule.lowest[date] = first == 0 || (is_put && grid.points[first] < -4) ? -infinity() : crossing(first, first - 1);
  rule.highest[date] = end + 1 == tile_lanes || (!is_put && grid.points[end] > 4) ? infinity() : crossing(end, end + 1);
}

}  // namespace lockstep
