// The first guess of each span, and what is kept of its solution.
#include "engine/calibration/local_vol_fit.hpp"

#include <algorithm>

#include "numerics/log.hpp"

namespace lockstep {
namespace {

constexpr Effort span_effort = {.tolerance = 1e-8, .evaluations = 300};

// At the money it has the variance that is still missing. A local skew is about twice the implied one.
std::vector<double> first_guess(const SpanLayout& layout, const SmileQuotes& smile, double start, double variance) {
  const double vol = smile.vol_at(0);
  const double missing = (vol * vol * smile.expiry - variance) / (smile.expiry - start);
  const double level = log(std::clamp(missing, vol * vol / 4, vol * vol * 4)) / 2;
  std::vector<double> log_vols = layout.implied_log_vols;
  for (double& log_vol : log_vols) log_vol = level + 1.5 * (log_vol - log(vol));
  return log_vols;
}

double variance_at_the_money(const StrikeGrid& grid, std::span<const double> values, const SmileQuotes& smile) {
  const double vol = implied_vol({0, smile.vol_at(0), 0, 0}, smile.expiry, values[grid.centre()]).vol;
  return vol * vol * smile.expiry;
}

// A put's slope in the strike is the chance of ending below it.
void describe_distribution(const SpanEnd& end, FittedVol::Span& span) {
  const std::vector<double>& strikes = end.grid->strikes();
  double chance = 0;
  for (std::size_t i = 1; i < strikes.size(); ++i) {
    const double slope = (end.values[i] - end.values[i - 1]) / (strikes[i] - strikes[i - 1]);
    // Far below the forward, rounding leaves nothing of the slope.
    if (strikes[i] > 1e-6) chance = std::clamp(slope + (i > end.grid->centre() ? 1 : 0), chance, 1.0);
    span.moneyness.push_back((end.grid->moneyness()[i - 1] + end.grid->moneyness()[i]) / 2);
    span.chances.push_back(chance);
  }
}

}  // namespace

std::size_t LocalVolFit::bytes() const {
  std::size_t numbers = model_vols.size() + least_vols.size();
  for (const SpanLayout& layout : layouts) numbers += 7 * layout.equation.grid().size();
  return numbers * sizeof(double);
}

LocalVolFit fit_local_vol(const VolQuotes& quotes, const LocalVolFit* start, Progress& progress) {
  const auto vol = std::make_shared<FittedVol>();
  vol->dividends = quotes.dividends;
  LocalVolFit fit = {.vol = vol, .layouts = {}, .model_vols = {}, .least_vols = {}};
  SpanEnd end;
  for (std::size_t i = 0; i < quotes.smiles.size(); ++i) {
    const SmileQuotes& smile = quotes.smiles[i];
    const SpanLayout& layout = fit.layouts.emplace_back(quotes, i, i > 0 ? &fit.layouts.back() : nullptr);
    const StrikeGrid& grid = layout.equation.grid();
    const SpanProblem problem(layout, quotes, i, end);
    const double variance_before = i > 0 ? variance_at_the_money(grid, problem.start_values(), smile) : 0;
    std::vector<double> log_vols = start != nullptr
                                       ? start->vol->spans[i].log_vols
                                       : first_guess(layout, smile, i > 0 ? vol->expiries.back() : 0, variance_before);
    const auto linearise = [&](std::span<const double> point) {
      progress.poll();
      return problem.evaluate(point).linearisation;
    };
    minimise(linearise, log_vols, span_effort);
    end = problem.end(log_vols);

    std::ranges::copy(problem.implied_vols(end.values), std::back_inserter(fit.model_vols));
    if (i > 0) std::ranges::copy(problem.implied_vols(problem.start_values()), std::back_inserter(fit.least_vols));
    fit.least_vols.resize(fit.model_vols.size());
    vol->expiries.push_back(smile.expiry);
    vol->spans.push_back(
        {.knots = layout.equation.knots(),
         .log_vols = std::move(log_vols),
         .forward_variance = max(variance_at_the_money(grid, end.values, smile) - variance_before, 1e-14),
         .moneyness = {},
         .chances = {}});
    describe_distribution(end, vol->spans.back());
  }
  return fit;
}

}  // namespace lockstep
