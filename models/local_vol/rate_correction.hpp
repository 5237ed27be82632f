// Takes out of a local vol the variance that random rates bring, so that the price keeps its distributions.
//
// With z the log of the deflated price, p its density under the forward measure, and m the mean of a rate's x on each z
// times p, the local variance must fall by 2 (integral from z up of m_earned, less that of exp(z' - z) m_forgone) / p.
// p is that of the uncorrected vol. Each m has a forward equation, which is closed by taking the rates' covariance,
// given z, to be the same at each z. That is exact for a flat smile.
#pragma once

#include <functional>
#include <span>

#include "models/hull_white/model.hpp"
#include "models/process/asset_rates.hpp"

namespace lockstep {

class RateCorrection {
 public:
  // `vol` is a typical one, which sets the grid's width.
  RateCorrection(AssetRates rates, double vol);

  const AssetRates& rates() const { return given_; }
  std::span<const double> grid() const { return grid_; }  // of z

  // Goes on to `end`, under these uncorrected vols on the grid.
  void advance(double end, std::span<const double> vols);
  void pay_dividend(double deflated_amount);

  // Of the corrected vol to the uncorrected one, over the last stretch.
  double ratio_at(double z) const;

  // Roughly the most by which an implied variance times its expiry is off now, within the middle 95% of the
  // distribution, because the rates alone have brought more variance than the vol had to give.
  double excess_variance() const;

 private:
  using Row = std::vector<double>;

  void add_sources(double length, std::span<const double> vols);
  void diffuse(double length, std::span<const double> vols);
  void centre_moments();
  void find_ratios(double length, std::span<const double> vols);
  std::pair<std::size_t, std::size_t> middle(double tail) const;  // the first and the last node between such tails

  AssetRates given_;
  std::array<HullWhiteModel, 2> models_;
  Row grid_, prices_, widths_;
  double time_ = 0;
  Row chances_;                                            // p, times each node's width
  std::array<Row, 2> moments_;                             // likewise each m
  std::array<std::array<double, 2>, 2> covariances_ = {};  // of the rates
  Row ratios_, mean_ratios_;                               // of the variances: now, and over the last stretch
  Row excesses_;  // of variance, times the chance and the time that each lasted
};

}  // namespace lockstep
