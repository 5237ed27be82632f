// Stochastic local volatility for the host: Heston's variance, and a leverage that gives the price the distributions of
// a fitted local vol.
#pragma once

#include "models/heston/model.hpp"
#include "models/slv/adjoint.hpp"
#include "models/slv/leverage_adjoints.hpp"

namespace lockstep {

template <>
inline constexpr std::tuple parameters<Slv> = {
    parameter("v0", &Slv::v0, {.quantity = Quantity::variance, .is_positive = true, .can_be_fitted = true}),
    parameter("kappa", &Slv::kappa, {.quantity = Quantity::per_year, .can_be_fitted = true}),
    parameter("theta", &Slv::theta, {.quantity = Quantity::variance, .is_positive = true, .can_be_fitted = true}),
    parameter("sigma", &Slv::sigma, {.quantity = Quantity::vol_of_vol, .can_be_fitted = true}),
    parameter("rho", &Slv::rho, {.lowest = -1, .highest = 1, .can_be_fitted = true}),
    parameter("mixing", &Slv::mixing, {.lowest = 0, .highest = 2, .is_optional = true}),
    parameter("particles", &Slv::particles, {.lowest = 1 << 10, .highest = 1 << 22, .is_optional = true})};

inline Heston unmixed(const Slv& model) { return {model.v0, model.kappa, model.theta, model.sigma, model.rho}; }

// A fit is of Heston's model alone.
template <>
struct Fourier<Slv> {
  static Complex exponent(const Slv& model, FourierPoint at, Complex* slopes) {
    return Fourier<Heston>::exponent(unmixed(model), at, slopes);
  }
  static std::vector<Slv> starts(VarianceLevels levels);
  static double restraint(const Slv& model, double* slopes);
};

class SlvModel final : public DiffusionOf<SlvModel, Slv, SlvStep> {
 public:
  SlvModel(const Slv& keys, CheckedQuotes quotes);

  double variance(double time) const override { return table.fitted_vol().variance_clock(time); }

  double steps_per_year(const GridRequest& request) const override { return mixed_.steps_per_year(request); }
  // A long step at a leverage that was found for a short one has far too heavy a tail.
  double least_steps_per_year() const override { return max(mixed_.least_steps_per_year(), 64.0); }
  void add_knots(const GridRequest& /*request*/, std::vector<double>& knots) const override {
    table.local_vol().add_knots(knots);
  }
  void add_steps(const GridRequest& request, std::span<const double> knots, std::span<double> steps) const override {
    table.local_vol().add_steps(request, knots, steps);
  }

  double step_cost() const override { return 4; }
  void write_steps(const StepWriter& writer) const override;

  States start_states() const { return {keys_.v0}; }
  // The price has the local vol's tails and peak, whatever the variance does.
  double tail_variance(double power, double start, double end) const override {
    return Diffusion::tail_variance(power, start, end);
  }
  double peak_width(double time) const override { return Diffusion::peak_width(time); }
  // A lattice takes a local vol or a random one, but not both.
  std::vector<VarianceForecast> variance_forecasts(std::span<const double> /*dates*/,
                                                   std::size_t /*steps*/) const override {
    return {};
  }
  double longest_lead() const override { return mixed_.longest_lead(); }

  std::vector<BumpedParameter> bumped_parameters(double end) const override;

  std::size_t extend_tables(double end) override { return table.extend(end) * LocalVolTable::slice_bytes; }
  std::size_t table_bytes(double end) const override { return (table.slice_at(end) + 1) * LocalVolTable::slice_bytes; }
  void outline_on(const Diffusion& base) override { table.outline_on(static_cast<const SlvModel&>(base).table); }
  std::unique_ptr<TableSlopes> table_slopes(const InParallel& in_parallel) const override {
    return leverage_slopes(table, in_parallel);
  }
  VolChart chart(double time, std::span<const double> deflated_prices) const override;
  bool has_particles() const override { return true; }
  ParticleDistribution particles_at(double expiry) const override { return table.particles_at(expiry); }

 private:
  Slv keys_;
  HestonModel mixed_;

 public:
  LeverageTable table;
};

}  // namespace lockstep
