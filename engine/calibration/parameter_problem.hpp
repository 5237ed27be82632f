// The least-squares problem of a model's parameters: weighted misses in implied vol.
//
// Each unknown is the log-odds of a parameter's place in its range, so no search can leave that.
#pragma once

#include "engine/calibration/optimiser.hpp"
#include "engine/calibration/vol_quotes.hpp"
#include "models/common/curve.hpp"
#include "models/fourier_model.hpp"

namespace lockstep {

struct ModelToFit {
  Model model;
  std::vector<std::string> keys;  // of the parameters that are fitted
  Curve variance = Curve();       // if its vol is given by time
};

class ParameterProblem {
 public:
  // A very light penalty on the distance from `anchor` settles parameters that the quotes leave open. The quotes must
  // outlive it.
  ParameterProblem(ModelToFit given, const VolQuotes& quotes, std::vector<double> anchor, double accuracy);

  static std::vector<double> unknowns_of(const ModelToFit& given);
  Model model_at(std::span<const double> unknowns) const;
  std::vector<double> slopes_at(std::span<const double> unknowns) const;  // of each parameter by its unknown

  // The quotes' residuals come first: each is its scale times the model's vol less its own.
  Linearisation operator()(std::span<const double> unknowns) const;
  const std::vector<double>& scales() const { return scales_; }
  std::vector<double> model_vols(std::span<const double> unknowns) const;

 private:
  struct Unknown {
    std::size_t position;  // among the model's fit_numbers
    double low, high;
  };

  static std::vector<Unknown> list_unknowns(const ModelToFit& given);
  template <class Visit>
  void each_vol(std::span<const double> unknowns, const Visit& visit) const;

  ModelToFit given_;
  const VolQuotes& quotes_;
  std::vector<Unknown> unknowns_;
  std::vector<double> anchor_, scales_;
  double accuracy_;
};

}  // namespace lockstep
