// The ranges of a search, and the residuals.
#include "engine/calibration/parameter_problem.hpp"

#include <algorithm>

#include "engine/base/limits.hpp"
#include "engine/calibration/fourier_prices.hpp"

namespace lockstep {
namespace {

constexpr double anchor_weight = 3e-6;  // a unit's distance costs as much as this miss of one quote, in vol

// Narrower than what a job may give, since paths could not follow a model at those extremes.
Pair<double> search_range(const ParameterTraits& traits) {
  switch (traits.quantity) {
    case Quantity::vol: return {1e-3, limits::vol};
    case Quantity::vol_of_vol: return {0, limits::vol};
    case Quantity::variance: return {1e-6, limits::vol * limits::vol};
    case Quantity::per_year: return {0, 100};
    case Quantity::log_size: return {-2, 2};
    case Quantity::other: break;
  }
  const double margin = (traits.highest - traits.lowest) / 2000;
  return {traits.lowest + margin, traits.highest - margin};
}

double logistic(double x) { return 1 / (1 + exp(-x)); }

}  // namespace

std::vector<ParameterProblem::Unknown> ParameterProblem::list_unknowns(const ModelToFit& given) {
  Model model = given.model;
  const std::vector<FitNumber> numbers = fit_numbers(model);
  std::vector<Unknown> unknowns;
  for (const std::string& key : given.keys) {
    const auto number = std::ranges::find(numbers, key, &FitNumber::key);
    const auto [low, high] = search_range(number->traits);
    unknowns.push_back({static_cast<std::size_t>(number - numbers.begin()), low, high});
  }
  return unknowns;
}

ParameterProblem::ParameterProblem(ModelToFit given, const VolQuotes& quotes, std::vector<double> anchor,
                                   double accuracy)
    : given_(std::move(given)),
      quotes_(quotes),
      unknowns_(list_unknowns(given_)),
      anchor_(std::move(anchor)),
      accuracy_(accuracy) {
  for (const SmileQuotes& smile : quotes.smiles) {
    for (const VolQuote& quote : smile.quotes) scales_.push_back(sqrt(quote.weight) / quote.tolerance);
  }
  const double typical = max(sqrt(dot(scales_, scales_.data()) / static_cast<double>(scales_.size())), 1e-100);
  for (double& scale : scales_) scale /= typical;
}

// From the very edge of its range, a parameter would hardly move.
std::vector<double> ParameterProblem::unknowns_of(const ModelToFit& given) {
  Model model = given.model;
  const std::vector<FitNumber> numbers = fit_numbers(model);
  std::vector<double> unknowns;
  for (const auto [position, low, high] : list_unknowns(given)) {
    const double value = *numbers[position].value;
    const double share = value <= low ? 1e-3 : min((value - low) / (high - low), 1 - 1e-3);
    unknowns.push_back(log(share / (1 - share)));
  }
  return unknowns;
}

Model ParameterProblem::model_at(std::span<const double> unknowns) const {
  Model model = given_.model;
  const std::vector<FitNumber> numbers = fit_numbers(model);
  for (std::size_t j = 0; j < unknowns.size(); ++j) {
    const auto [position, low, high] = unknowns_[j];
    *numbers[position].value = low + (high - low) * logistic(unknowns[j]);
  }
  return model;
}

std::vector<double> ParameterProblem::slopes_at(std::span<const double> unknowns) const {
  std::vector<double> slopes(unknowns.size());
  for (std::size_t j = 0; j < slopes.size(); ++j)
    slopes[j] = (unknowns_[j].high - unknowns_[j].low) * logistic(unknowns[j]) * logistic(-unknowns[j]);
  return slopes;
}

// Calls visit(quote, the model's vol, its derivatives by the fit's numbers). Black-Scholes needs no prices, which far
// from the money would be too small to give its vol back.
template <class Visit>
void ParameterProblem::each_vol(std::span<const double> unknowns, const Visit& visit) const {
  const Model model = model_at(unknowns);
  for (const SmileQuotes& smile : quotes_.smiles) {
    const double given_variance = given_.variance.integral(smile.expiry);
    if (const auto* lognormal = std::get_if<BlackScholes>(&model)) {
      const double* const flat = std::get_if<double>(&lognormal->vol);
      for (const VolQuote& quote : smile.quotes)
        visit(quote, flat != nullptr ? *flat : sqrt(given_variance / smile.expiry), std::array{1.0});
      continue;
    }
    std::vector<FourierPrice> prices = fourier_prices(model, smile, given_variance, accuracy_);
    for (std::size_t i = 0; i < prices.size(); ++i) {
      const ImpliedVol found = implied_vol(smile.quotes[i], smile.expiry, prices[i].time_value);
      for (double& slope : prices[i].slopes) slope *= found.slope;
      visit(smile.quotes[i], found.vol, prices[i].slopes);
    }
  }
}

Linearisation ParameterProblem::operator()(std::span<const double> unknowns) const {
  const std::size_t count = unknowns.size();
  const std::vector<double> by_unknowns = slopes_at(unknowns);
  Linearisation found;
  each_vol(unknowns, [&](const VolQuote& quote, double vol, std::span<const double> slopes) {
    const double scale = scales_[found.residuals.size()];
    double* const row = found.add(scale > 0 ? scale * (vol - quote.vol) : 0, count);
    for (std::size_t j = 0; j < count && scale > 0; ++j)
      row[j] = scale * slopes[unknowns_[j].position] * by_unknowns[j];
  });
  for (std::size_t j = 0; j < count; ++j)
    found.add(anchor_weight * (unknowns[j] - anchor_[j]), count)[j] = anchor_weight;
  std::array<double, most_fit_numbers> slopes = {};
  const double scale = sqrt(static_cast<double>(scales_.size()));
  double* const row = found.add(scale * restraint_of(model_at(unknowns), slopes.data()), count);
  for (std::size_t j = 0; j < count; ++j) row[j] = scale * slopes.at(unknowns_[j].position) * by_unknowns[j];
  return found;
}

std::vector<double> ParameterProblem::model_vols(std::span<const double> unknowns) const {
  std::vector<double> vols;
  each_vol(unknowns, [&](const VolQuote&, double vol, std::span<const double>) { vols.push_back(vol); });
  return vols;
}

}  // namespace lockstep
