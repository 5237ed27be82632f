// The knots, the loss and the penalties.
#include "engine/calibration/span_problem.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/hyperbolic.hpp"

namespace lockstep {
namespace {

constexpr std::size_t most_knots = 24;
constexpr std::size_t spare_knots = 8;  // beyond the number of quotes, so that the penalty shapes the vol between them

// In standard deviations at the money, the knots reach at least so far, and this much past the quotes. A quote further
// out than the third, in its own deviations, has no weight left.
constexpr double least_knot_reach = 2.5;
constexpr double knot_margin = 0.5;
constexpr double furthest_quote = 6.5;
constexpr double grid_margin = 7;  // past the knots, in the largest quoted deviation

// In time. A span that adds little to the variance so far needs few.
constexpr double least_steps = 2;
constexpr double steps_to_expiry = 12;

// Of the integral of the squared curvature of the log of the vol, along the knots' coordinate.
constexpr double curvature_weight = 0.1;
// Of the squared distance from the implied vol, in logs: slight everywhere, and heavy beyond the last number.
constexpr double distance_weight = 1e-3;
constexpr double excess_weight = 100;
constexpr double free_distance = 1.2;

ForwardEquation equation_for(const VolQuotes& quotes, std::size_t span, const SpanLayout* before) {
  const SmileQuotes& smile = quotes.smiles[span];
  const double root_time = sqrt(smile.expiry);
  const double width = min(smile.vol_at(0) * root_time, 2.0);
  double low = -least_knot_reach * width;
  double high = least_knot_reach * width;
  double widest = width;
  for (const VolQuote& quote : smile.quotes) {
    const double deviation = quote.vol * root_time;
    const double reach = std::clamp(quote.moneyness, -furthest_quote * deviation, furthest_quote * deviation);
    low = min(low, reach - knot_margin * width);
    high = max(high, reach + knot_margin * width);
    widest = max(widest, deviation);
  }
  const auto count = static_cast<u32>(std::min(smile.quotes.size() + spare_knots, most_knots));
  const double first = inverse_hyperbolic_sine(low / width);
  const VolKnots knots = {width, first, (inverse_hyperbolic_sine(high / width) - first) / (count - 1), count};

  const double margin = widest * (grid_margin + widest / 2);
  low = max(low - margin, -40.0);
  high = min(high + margin, 40.0);
  if (before != nullptr) {
    low = min(low, before->equation.grid().moneyness()[1]);
    high = max(high, before->equation.grid().moneyness().end()[-2]);
  }
  const double duration = smile.expiry - (span > 0 ? quotes.smiles[span - 1].expiry : 0);
  return {{width, low, high},
          knots,
          duration,
          static_cast<u32>(std::round(least_steps + steps_to_expiry * duration / smile.expiry))};
}

}  // namespace

SpanLayout::SpanLayout(const VolQuotes& quotes, std::size_t span, const SpanLayout* before)
    : equation(equation_for(quotes, span, before)) {
  for (u32 knot = 0; knot < equation.knots().count; ++knot)
    implied_log_vols.push_back(log(quotes.smiles[span].vol_at(equation.knots().moneyness(knot))));
}

SpanProblem::SpanProblem(const SpanLayout& layout, const VolQuotes& quotes, std::size_t span, const SpanEnd& before)
    : layout_(layout),
      smile_(quotes.smiles[span]),
      earlier_size_(before.values.size()),
      start_(equation().grid().size()) {
  for (const VolQuote& quote : smile_.quotes) at_quotes_.push_back(equation().grid().stencil(exp(quote.moneyness)));
  if (before.grid == nullptr) return;
  // An option on the smooth part is one on the whole price, struck higher by the span's dividends.
  const double share = deflated_forward(quotes.dividends, smile_.expiry) /
                       deflated_forward(quotes.dividends, quotes.smiles[span - 1].expiry);
  for (std::size_t i = 0; i < start_.size(); ++i) {
    StrikeGrid::Stencil& stencil =
        from_before_.emplace_back(before.grid->stencil(share * equation().grid().strikes()[i] + (1 - share)));
    stencil.constant /= share;
    for (double& weight : stencil.weights) weight /= share;
    start_[i] = stencil.value(before.values);
  }
}

SpanProblem::Evaluation SpanProblem::evaluate(std::span<const double> log_vols) const {
  const std::size_t count = log_vols.size();
  Evaluation found = {.linearisation = {}, .values = start_, .slopes = {}, .quotes = {}};
  equation().solve(log_vols, found.values, &found.slopes);
  found.linearisation.jacobian.reserve((smile_.quotes.size() + 2 * count) * count);
  for (std::size_t i = 0; i < smile_.quotes.size(); ++i) {
    const VolQuote& quote = smile_.quotes[i];
    const ImpliedVol model =
        quote.weight > 0 ? implied_vol(quote, smile_.expiry, at_quotes_[i].value(found.values)) : ImpliedVol{0, 0};
    // Half the residual's square is weight * (sqrt(1 + miss^2) - 1).
    const double miss = (model.vol - quote.vol) / quote.tolerance;
    const double size = sqrt(1 + miss * miss);
    const double shrinkage = sqrt(2 / (1 + size));
    const double root_weight = sqrt(quote.weight);
    const double by_vol = root_weight / (size * shrinkage * quote.tolerance);
    found.quotes.push_back(
        {.by_value = by_vol * model.slope, .by_own_vol = -root_weight * shrinkage / (size * size * quote.tolerance)});
    double* const row = found.linearisation.add(root_weight * miss * shrinkage, count);
    for (std::size_t j = 0; j < count; ++j)
      row[j] = found.quotes.back().by_value * at_quotes_[i].change(&found.slopes[j], count);
  }
  add_penalties(log_vols, found.linearisation);
  return found;
}

void SpanProblem::add_penalties(std::span<const double> log_vols, Linearisation& linearisation) const {
  const std::size_t count = log_vols.size();
  const double spacing = equation().knots().spacing;
  const double stiffness = sqrt(curvature_weight / spacing) / spacing;
  for (std::size_t j = 1; j + 1 < count; ++j) {
    double* const row = linearisation.add(stiffness * (log_vols[j - 1] - 2 * log_vols[j] + log_vols[j + 1]), count);
    row[j - 1] = row[j + 1] = stiffness;
    row[j] = -2 * stiffness;
  }
  const double slight = sqrt(distance_weight * spacing);
  const double heavy = sqrt(excess_weight * spacing);
  for (std::size_t j = 0; j < count; ++j) {
    const double distance = log_vols[j] - layout_.implied_log_vols[j];
    const double excess = distance - std::clamp(distance, -free_distance, free_distance);
    linearisation.add(slight * distance + heavy * excess * abs(excess), count)[j] = slight + 2 * heavy * abs(excess);
  }
}

SpanEnd SpanProblem::end(std::span<const double> log_vols) const {
  SpanEnd found = {&equation().grid(), start_};
  equation().solve(log_vols, found.values);
  return found;
}

std::vector<double> SpanProblem::implied_vols(std::span<const double> values) const {
  std::vector<double> vols(smile_.quotes.size());
  for (std::size_t i = 0; i < vols.size(); ++i)
    vols[i] = implied_vol(smile_.quotes[i], smile_.expiry, at_quotes_[i].value(values)).vol;
  return vols;
}

std::vector<double> SpanProblem::cost_by_start(std::span<const double> log_vols, const Evaluation& evaluation) const {
  std::vector<double> adjoints(start_.size());
  for (std::size_t i = 0; i < at_quotes_.size(); ++i)
    at_quotes_[i].pull_back(evaluation.linearisation.residuals[i] * evaluation.quotes[i].by_value, adjoints);
  equation().pull_back(log_vols, adjoints);
  return adjoints;
}

std::vector<double> SpanProblem::pull_back_start(std::span<const double> adjoints) const {
  std::vector<double> earlier(earlier_size_);
  for (std::size_t i = 0; i < from_before_.size(); ++i) from_before_[i].pull_back(adjoints[i], earlier);
  return earlier;
}

}  // namespace lockstep
