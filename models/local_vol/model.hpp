// Local volatility for the host: a table, from Dupire's formula or from a fit to quotes.
#pragma once

#include "lockstep/market.hpp"
#include "models/local_vol/adjoint.hpp"
#include "models/local_vol/surface_adjoints.hpp"
#include "models/process/diffusion_of.hpp"

namespace lockstep {

template <>
inline constexpr std::tuple parameters<LocalVol> = {parameter(
    "surface", &LocalVol::surface, {.quantity = Quantity::vol, .is_optional = true, .moves_with_vega = true})};

class LocalVolModel final : public DiffusionOf<LocalVolModel, LocalVol, LocalVolStep> {
 public:
  LocalVolModel(const LocalVol& keys, CheckedQuotes quotes);

  double variance(double time) const override { return table.function().variance_clock(time); }

  double steps_per_year(const GridRequest& request) const override { return request.steps_per_year; }
  void add_knots(const GridRequest& /*request*/, std::vector<double>& knots) const override { table.add_knots(knots); }
  void add_steps(const GridRequest& request, std::span<const double> knots, std::span<double> steps) const override {
    table.add_steps(request, knots, steps);
  }

  double step_cost() const override { return 1.5; }
  void write_steps(const StepWriter& writer) const override;

  const ImpliedSurface* surface() const override { return dupire ? &dupire->surface : nullptr; }
  std::size_t extend_tables(double end) override { return table.extend(end) * LocalVolTable::slice_bytes; }
  std::size_t table_bytes(double end) const override { return (table.slice_at(end) + 1) * LocalVolTable::slice_bytes; }
  void outline_on(const Diffusion& base) override;
  std::unique_ptr<TableSlopes> table_slopes(const InParallel& in_parallel) const override;
  VolChart chart(double time, std::span<const double> deflated_prices) const override {
    return {.local_vols = table.vols_at(time, deflated_prices)};
  }

  void allow_for(const AssetRates& rates) override { table.allow_for(rates); }
  double excess_variance(double end) const override { return table.slices()[table.slice_at(end)].excess_variance; }

  // It has one of these two.
  std::shared_ptr<const FittedVol> fitted;
  std::shared_ptr<const DupireVol> dupire;
  LocalVolTable table;
  std::shared_ptr<const std::vector<SpanCubics>> moved_smiles;  // if it is outlined, by span
};

}  // namespace lockstep
