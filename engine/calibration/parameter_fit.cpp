// Each start gets a rough search on a few of the quotes, and the best of those a fine one on all.
#include "engine/calibration/parameter_fit.hpp"

#include <algorithm>
#include <cmath>

namespace lockstep {
namespace {

constexpr std::size_t rough_expiries = 12;
constexpr std::size_t rough_strikes = 13;

// Of the prices, as shares of the forward.
constexpr double rough_accuracy = 1e-7;
constexpr double fine_accuracy = 1e-12;

constexpr Effort rough_effort = {.tolerance = 1e-3, .evaluations = 40};
constexpr Effort fine_effort = {.tolerance = 1e-11, .evaluations = 200};

template <class T>
std::vector<T> evenly_chosen(const std::vector<T>& all, std::size_t most) {
  if (all.size() <= most) return all;
  std::vector<T> chosen;
  chosen.reserve(most);
  for (std::size_t i = 0; i < most; ++i) chosen.push_back(all[i * (all.size() - 1) / (most - 1)]);
  return chosen;
}

// Without those that are worth too little for a rough price.
VolQuotes thinned(const VolQuotes& quotes) {
  VolQuotes few = {evenly_chosen(quotes.smiles, rough_expiries), {}};
  for (SmileQuotes& smile : few.smiles) {
    std::vector<VolQuote> kept;
    std::ranges::copy_if(smile.quotes, std::back_inserter(kept), [&](const VolQuote& quote) {
      return quote.weight > 0 &&
             time_value(quote.moneyness, quote.vol * quote.vol * smile.expiry) > 30 * rough_accuracy;
    });
    smile.quotes = evenly_chosen(kept.empty() ? smile.quotes : kept, rough_strikes);
  }
  return few;
}

std::vector<std::vector<double>> starts_of(const ModelToFit& given, const VolQuotes& quotes) {
  const auto variance = [](const SmileQuotes& smile) { return smile.vol_at(0) * smile.vol_at(0); };
  std::vector<std::vector<double>> starts;
  for (Model& usual : fit_starts(given.model, {variance(quotes.smiles.front()), variance(quotes.smiles.back())})) {
    ModelToFit start = given;
    const std::vector<FitNumber> usual_numbers = fit_numbers(usual);
    for (std::size_t i = 0; const FitNumber& number : fit_numbers(start.model)) {
      if (number.value != nullptr && std::isnan(*number.value)) *number.value = *usual_numbers[i].value;
      ++i;
    }
    if (auto unknowns = ParameterProblem::unknowns_of(start); std::ranges::find(starts, unknowns) == starts.end())
      starts.push_back(std::move(unknowns));
  }
  return starts;
}

double search(const ParameterProblem& problem, std::vector<double>& unknowns, Effort effort, Progress& progress) {
  const auto linearise = [&](std::span<const double> point) {
    progress.poll();
    return problem(point);
  };
  return minimise(linearise, unknowns, effort);
}

void choose_start(const ModelToFit& given, const VolQuotes& quotes, ParameterFit& fit, Progress& progress) {
  const std::vector<std::vector<double>> starts = starts_of(given, quotes);
  fit.unknowns = fit.anchor = starts.front();
  if (starts.size() == 1) return;
  const VolQuotes few = thinned(quotes);
  double least = infinity();
  for (const std::vector<double>& start : starts) {
    std::vector<double> unknowns = start;
    if (const double cost = search({given, few, start, rough_accuracy}, unknowns, rough_effort, progress);
        cost < least) {
      least = cost;
      fit.unknowns = std::move(unknowns);
      fit.anchor = start;
    }
  }
}

}  // namespace

ParameterFit fit_parameters(const ModelToFit& given, const VolQuotes& quotes, const ParameterFit* start,
                            Progress& progress) {
  ParameterFit fit = start != nullptr ? *start : ParameterFit();
  if (start == nullptr) choose_start(given, quotes, fit, progress);
  const ParameterProblem problem(given, quotes, fit.anchor, fine_accuracy);
  if (!given.keys.empty()) search(problem, fit.unknowns, fine_effort, progress);
  fit.model = problem.model_at(fit.unknowns);
  fit.model_vols = problem.model_vols(fit.unknowns);
  return fit;
}

ParameterSlopes::ParameterSlopes(const ModelToFit& given, const VolQuotes& quotes, const ParameterFit& fit)
    : fit_(fit),
      problem_(given, quotes, fit.anchor, fine_accuracy),
      curvature_(std::cref(problem_), fit.unknowns),
      by_unknowns_(problem_.slopes_at(fit.unknowns)) {}

std::vector<double> ParameterSlopes::by_quotes(std::span<const double> by_numbers) const {
  std::vector<double> slopes(by_numbers.size());
  std::ranges::transform(by_numbers, by_unknowns_, slopes.begin(), std::multiplies());
  const std::vector<double> by_gradient = curvature_.response(slopes);
  std::vector<double> by_vols(problem_.scales().size());
  for (std::size_t i = 0; i < by_vols.size(); ++i)
    by_vols[i] = -problem_.scales()[i] * dot(by_gradient, curvature_.at_minimum().row(i));
  return by_vols;
}

std::vector<double> ParameterSlopes::change(const ModelToFit& perturbed, const VolQuotes& quotes) const {
  std::vector<double> changes =
      curvature_.response(ParameterProblem(perturbed, quotes, fit_.anchor, fine_accuracy)(fit_.unknowns));
  std::ranges::transform(changes, by_unknowns_, changes.begin(), std::multiplies());
  return changes;
}

}  // namespace lockstep
