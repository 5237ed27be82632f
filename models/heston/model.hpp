// Heston's model for the host: its parameters, its steps, and the shape of its distribution.
#pragma once

#include "lockstep/market.hpp"
#include "models/heston/adjoint.hpp"
#include "models/heston/fourier.hpp"
#include "models/process/diffusion_of.hpp"

namespace lockstep {

template <>
inline constexpr std::tuple parameters<Heston> = {
    parameter("v0", &Heston::v0, {.quantity = Quantity::variance, .moves_with_vega = true, .can_be_fitted = true}),
    parameter("kappa", &Heston::kappa,
              {.quantity = Quantity::per_year, .can_be_fitted = true, .has_path_adjoint = true}),
    parameter(
        "theta", &Heston::theta,
        {.quantity = Quantity::variance, .moves_with_vega = true, .can_be_fitted = true, .has_path_adjoint = true}),
    parameter("sigma", &Heston::sigma,
              {.quantity = Quantity::vol_of_vol, .can_be_fitted = true, .has_path_adjoint = true}),
    parameter("rho", &Heston::rho, {.lowest = -1, .highest = 1, .can_be_fitted = true, .has_path_adjoint = true})};

HestonStep heston_step(const Heston& model, double carry, double time, bool for_single = false);

class HestonModel final : public DiffusionOf<HestonModel, Heston, HestonStep> {
 public:
  HestonModel(const Heston& given, const CheckedQuotes& /*quotes*/) : keys(given) {}

  double variance(double time) const override { return time * reverted_variance(time / 2); }

  double steps_per_year(const GridRequest& request) const override;
  // With fewer, the correction of a positive rho could be infinite.
  double least_steps_per_year() const override { return 2 * keys.rho * keys.sigma; }

  double step_cost() const override { return 3; }
  void write_steps(const StepWriter& writer) const override;

  States start_states() const { return {keys.v0}; }
  double tail_variance(double power, double start, double end) const override;
  double peak_width(double time) const override;
  std::optional<VolRange> vol_range(double end) const override;
  // After longer, the variance has forgotten where it was.
  double longest_lead() const override { return 0.5 / max(keys.kappa, 1e-9); }

  void write_slopes(std::span<const double> times, StepColumn slopes) const override;
  std::vector<BumpedParameter> bumped_parameters(double end) const override;
  std::vector<BumpedParameter> bumps(double end) const;  // of all parameters, in their order

  Heston keys;

 private:
  double reverted_variance(double time) const;
  double mean_variance(double end) const { return max(variance(end) / end, 1e-4); }
};

}  // namespace lockstep
