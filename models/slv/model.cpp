// The numbers of stochastic-local-vol steps.
#include "models/slv/model.hpp"

namespace lockstep {
namespace {

Heston mixed(const Slv& model) {
  Heston heston = unmixed(model);
  heston.sigma *= model.mixing;
  return heston;
}

}  // namespace

std::vector<Slv> Fourier<Slv>::starts(VarianceLevels levels) {
  std::vector<Slv> models;
  for (const auto& [v0, kappa, theta, sigma, rho] : Fourier<Heston>::starts(levels))
    models.push_back({v0, kappa, theta, sigma, rho});
  return models;
}

// Far past Feller's condition the variance lives at 0, where no leverage can give the price its vol. So a fit keeps
// sigma^2 within about 12 kappa theta.
double Fourier<Slv>::restraint(const Slv& model, double* slopes) {
  constexpr double stiffness = 0.3;
  const double pull = model.kappa * model.theta + model.v0 / 10;
  if (model.sigma * model.sigma <= 12 * pull) return 0;
  const double excess = log(model.sigma * model.sigma / (12 * pull));
  const std::array by_keys = {-0.1 / pull, -model.theta / pull, -model.kappa / pull, 2 / model.sigma};
  for (std::size_t i = 0; i < by_keys.size(); ++i) slopes[i] = 2 * stiffness * excess * by_keys.at(i);
  return stiffness * excess * excess;
}

SlvModel::SlvModel(const Slv& keys, CheckedQuotes quotes)
    : keys_(keys), mixed_(mixed(keys), {}), table(mixed_.keys, keys.particles, std::move(quotes)) {}

void SlvModel::write_steps(const StepWriter& writer) const {
  u32 index = 0;
  for (std::size_t i = 0; i < writer.size(); ++i) {
    index = table.slice_at((writer.edges[i] + writer.edges[i + 1]) / 2, index);
    const VolSlice& nodes = table.local_vol().slices()[table.slices()[index].local];
    Step step = slv_step(mixed_.keys, writer.length(i), writer.for_single);
    step.carry = writer.carries[i];
    step.offset = nodes.offset - nodes.scale * writer.carry_until(writer.edges[i]);
    step.scale = nodes.scale;
    if (table.cells()) step.table = writer.tables->place(index, table.cells(), LocalVolTable::slice_numbers);
    writer.steps.put(i, step);
  }
}

// Each of them changes the leverage too.
std::vector<BumpedParameter> SlvModel::bumped_parameters(double end) const {
  std::vector<BumpedParameter> bumps = HestonModel(unmixed(keys_), {}).bumps(end);
  bumps.push_back({.key = "mixing", .step = 1.0 / 16, .margin = keys_.mixing});
  return bumps;
}

VolChart SlvModel::chart(double time, std::span<const double> deflated_prices) const {
  const u32 index = table.slice_at(time);
  const VolSlice& nodes = table.local_vol().slices()[table.slices()[index].local];
  VolChart chart = {.local_vols = table.local_vol().vols_at(time, deflated_prices)};
  const double* const cells = &(*table.cells())[index * LocalVolTable::slice_numbers];
  for (const double price : deflated_prices)
    chart.leverages.push_back(read_table(cells, log(price) * nodes.scale + nodes.offset).value);
  return chart;
}

}  // namespace lockstep
