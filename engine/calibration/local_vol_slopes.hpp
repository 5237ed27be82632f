// How a fitted local vol follows its quotes, by the implicit function theorem. Its numbers are the logs of the knots'
// vols, span by span.
#pragma once

#include <optional>

#include "engine/calibration/local_vol_fit.hpp"
#include "models/process/diffusion.hpp"

namespace lockstep {

class LocalVolSlopes {
 public:
  // Both must outlive it.
  LocalVolSlopes(const VolQuotes& quotes, const LocalVolFit& fit, const InParallel& in_parallel);

  // Takes derivatives by the numbers of the first few spans to those by the vols of their quotes.
  std::vector<double> by_quotes(std::span<const double> by_numbers) const;

  // Of all numbers, when a perturbation of the market gives these quotes.
  std::vector<double> change(const VolQuotes& perturbed) const;

 private:
  struct Span {
    SpanProblem problem;
    std::span<const double> log_vols;
    SpanProblem::Evaluation solution = {};
    std::optional<Curvature> curvature = {};
    std::vector<std::vector<double>> gradient_by_start = {};  // a row for each knot
  };

  static void differentiate(Span& span);

  const LocalVolFit& fit_;
  std::vector<Span> spans_;
};

}  // namespace lockstep
