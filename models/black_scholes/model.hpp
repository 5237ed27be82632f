// Black-Scholes for the host: a vol by time, and steps from event to event.
#pragma once

#include "lockstep/market.hpp"
#include "models/black_scholes/fourier.hpp"
#include "models/black_scholes/step.hpp"
#include "models/process/diffusion_of.hpp"

namespace lockstep {

template <>
inline constexpr std::tuple parameters<BlackScholes> = {
    parameter("vol", &BlackScholes::vol, {.quantity = Quantity::vol, .moves_with_vega = true, .can_be_fitted = true})};

class BlackScholesModel final : public DiffusionOf<BlackScholesModel, BlackScholes, BlackScholesStep> {
 public:
  BlackScholesModel(const BlackScholes& /*keys*/, CheckedQuotes quotes) : variance_(std::move(quotes.variance)) {}

  double variance(double time) const override { return variance_.integral(time); }
  const Curve* lognormal_variance() const override { return &variance_; }

  double steps_per_year(const GridRequest& /*request*/) const override { return 0; }
  void add_knots(const GridRequest& request, std::vector<double>& knots) const override;

  double step_cost() const override { return 1; }
  void write_steps(const StepWriter& writer) const override;
  double largest_log_return(const StepWriter& writer, double largest_shock) const override;

 private:
  Curve variance_;
};

}  // namespace lockstep
