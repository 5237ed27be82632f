// Hull-White for the host: a vol that is constant between pillars, and the moments of a step.
#pragma once

#include "models/common/times.hpp"
#include "models/hull_white/exposure.hpp"
#include "models/hull_white/step.hpp"
#include "models/process/diffusion.hpp"

namespace lockstep {

// It has the interface of an asset's model, and its "price" is the bank account over its forward.
class HullWhiteModel final : public Diffusion {
 public:
  // Each vol holds up to its time, and the last for ever.
  HullWhiteModel(double reversion, std::vector<TimedValue> vols) : reversion_(reversion), vols_(std::move(vols)) {}

  std::unique_ptr<Diffusion> copy() const override { return std::make_unique<HullWhiteModel>(*this); }

  double reversion() const { return reversion_; }
  std::span<const TimedValue> vols() const { return vols_; }
  double vol_before(double time) const;
  double rate_variance_at(double time) const;  // y

  // Of the log of a bond's discounted price at `time`. The bank account has that of one that matures then.
  double bond_variance(double time, double maturity) const;
  double variance(double time) const override { return bond_variance(time, time); }

  double steps_per_year(const GridRequest& request) const override;
  void add_knots(const GridRequest& request, std::vector<double>& knots) const override;

  double step_cost() const override { return 2; }
  void write_steps(const StepWriter& writer) const override;

  std::vector<double> start() const override { return {0, 0}; }
  void write_slopes(std::span<const double> /*times*/, StepColumn /*slopes*/) const override {}

 private:
  double reversion_;
  std::vector<TimedValue> vols_;
};

// The variance of x after so long at a constant vol.
double rate_variance_after(double before, double reversion, double vol, double length);

// Of two rates' interest over a step, given their shocks, if both vols and their correlation are 1.
double residual_covariance(double first_reversion, double second_reversion, double length);

}  // namespace lockstep
