// At a span's minimum the cost's gradient is 0, and it stays so as the quotes and the prices at the start move.
#include "engine/calibration/local_vol_slopes.hpp"

#include <algorithm>

namespace lockstep {

LocalVolSlopes::LocalVolSlopes(const VolQuotes& quotes, const LocalVolFit& fit, const InParallel& in_parallel)
    : fit_(fit) {
  SpanEnd end;
  for (std::size_t i = 0; i < quotes.smiles.size(); ++i) {
    spans_.push_back({{fit.layouts[i], quotes, i, end}, fit.vol->spans[i].log_vols});
    end = spans_.back().problem.end(spans_.back().log_vols);
  }
  in_parallel(spans_.size(), [&](std::size_t i) { differentiate(spans_[i]); });
}

// The points that the curvature takes give the mixed derivatives too.
void LocalVolSlopes::differentiate(Span& span) {
  span.solution = span.problem.evaluate(span.log_vols);
  span.gradient_by_start.assign(span.log_vols.size(), std::vector<double>(span.solution.values.size()));
  const auto linearise = [&](std::span<const double> point) {
    SpanProblem::Evaluation found = span.problem.evaluate(point);
    const std::size_t knot = std::ranges::mismatch(point, span.log_vols).in1 - point.begin();
    if (knot < point.size()) {
      const double weight = (point[knot] > span.log_vols[knot] ? 0.5 : -0.5) / Curvature::step;
      std::vector<double>& row = span.gradient_by_start[knot];
      std::ranges::transform(row, span.problem.cost_by_start(point, found), row.begin(),
                             [&](double sum, double slope) { return sum + weight * slope; });
    }
    return std::move(found.linearisation);
  };
  span.curvature.emplace(linearise, span.log_vols);
}

std::vector<double> LocalVolSlopes::by_quotes(std::span<const double> by_numbers) const {
  std::size_t reached = 0;
  std::size_t quotes = 0;
  for (std::size_t numbers = 0; numbers < by_numbers.size(); ++reached) {
    numbers += spans_[reached].log_vols.size();
    quotes += spans_[reached].solution.quotes.size();
  }
  std::vector<double> by_vols(quotes);
  std::vector<double> by_values;  // at the end of the span in hand
  while (reached > 0) {
    const auto& [problem, log_vols, solution, curvature, gradient_by_start] = spans_[--reached];
    const std::size_t count = log_vols.size();
    by_values.resize(solution.values.size());
    std::vector<double> by_knots = Linearisation{by_values, solution.slopes}.gradient();
    std::ranges::transform(by_knots, by_numbers.last(count), by_knots.begin(), std::plus());
    by_numbers = by_numbers.first(by_numbers.size() - count);

    const std::vector<double> by_gradient = curvature->response(by_knots);
    quotes -= solution.quotes.size();
    for (std::size_t i = 0; i < solution.quotes.size(); ++i)
      by_vols[quotes + i] = solution.quotes[i].by_own_vol * dot(by_gradient, solution.linearisation.row(i));
    problem.equation().pull_back(log_vols, by_values);
    for (std::size_t knot = 0; knot < count; ++knot) {
      for (std::size_t i = 0; i < by_values.size(); ++i) by_values[i] += by_gradient[knot] * gradient_by_start[knot][i];
    }
    by_values = problem.pull_back_start(by_values);
  }
  return by_vols;
}

std::vector<double> LocalVolSlopes::change(const VolQuotes& perturbed) const {
  std::vector<double> changes;
  SpanEnd end;
  for (std::size_t i = 0; i < spans_.size(); ++i) {
    const SpanProblem problem(fit_.layouts[i], perturbed, i, end);
    std::vector<double> log_vols = spans_[i].curvature->response(problem.evaluate(spans_[i].log_vols).linearisation);
    changes.insert(changes.end(), log_vols.begin(), log_vols.end());
    std::ranges::transform(log_vols, spans_[i].log_vols, log_vols.begin(), std::plus());
    end = problem.end(log_vols);
  }
  return changes;
}

}  // namespace lockstep
