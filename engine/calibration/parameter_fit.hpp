// Fits some of a model's parameters to quotes, and says how they follow those.
#pragma once

#include "engine/base/progress.hpp"
#include "engine/calibration/parameter_problem.hpp"

namespace lockstep {

struct ParameterFit {
  Model model;
  std::vector<double> unknowns, anchor;  // see ParameterProblem
  std::vector<double> model_vols;        // for each quote, in order

  std::size_t bytes() const { return sizeof(ParameterFit) + model_vols.size() * sizeof(double); }
};

// A parameter starts from its value or, if it is unset, from several. With `start`, a fit of the same quotes before
// they moved, all start from there.
ParameterFit fit_parameters(const ModelToFit& given, const VolQuotes& quotes, const ParameterFit* start,
                            Progress& progress);

// By the implicit function theorem. Its numbers are the parameters, in the order of their keys.
class ParameterSlopes {
 public:
  // The quotes and the fit must outlive it.
  ParameterSlopes(const ModelToFit& given, const VolQuotes& quotes, const ParameterFit& fit);

  // Takes derivatives by the numbers to those by the quotes' vols.
  std::vector<double> by_quotes(std::span<const double> by_numbers) const;

  // Of the numbers, when a perturbation of the market gives this model and these quotes.
  std::vector<double> change(const ModelToFit& perturbed, const VolQuotes& quotes) const;

 private:
  const ParameterFit& fit_;
  ParameterProblem problem_;
  Curvature curvature_;
  std::vector<double> by_unknowns_;
};

}  // namespace lockstep
