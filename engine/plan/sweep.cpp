// Reverses a batch's codes, and places their tape and sums.
#include "engine/plan/sweep.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace lockstep {
namespace {

Bar bar_of(Op op) {
  switch (op) {
    case Op::spot:
    case Op::current_spot: return Bar::spot;
    case Op::log_spot: return Bar::log_spot;
    default: return static_cast<Bar>(static_cast<u32>(op) - static_cast<u32>(Op::log_return));
  }
}

// By central differences of the step's own set-up.
HestonSlopes slopes_over(const HestonParameters& model, double time) {
  const auto by = [&](double HestonParameters::*parameter) {
    const double step = 1e-5 * max(abs(model.*parameter), 0.1);
    // Below 0, kappa and theta would meet the step's floors.
    const bool is_at_zero = parameter != &HestonParameters::rho && model.*parameter < step;
    const double centre = is_at_zero ? step : 0;
    std::array<HestonStep, 2> sides = {};
    for (const int side : {0, 1}) {
      HestonParameters moved = model;
      moved.*parameter += centre + (side == 0 ? -step : step);
      sides.at(side) = HestonStep::over(moved, 0, time);
    }
    const auto slope = [&](double HestonStep::*number) { return (sides[1].*number - sides[0].*number) / (2 * step); };
    const auto slopes = [&](HestonStep::Linear HestonStep::*line) {
      return HestonStep::Linear{((sides[1].*line).slope - (sides[0].*line).slope) / (2 * step),
                                ((sides[1].*line).constant - (sides[0].*line).constant) / (2 * step)};
    };
    return HestonSlopes::By{
        slopes(&HestonStep::mean),     slopes(&HestonStep::spread),          slopes(&HestonStep::gaussian),
        slopes(&HestonStep::integral), slope(&HestonStep::gaussian_by_next), slope(&HestonStep::exposure)};
  };
  const double complement = sqrt(1 - model.rho * model.rho);
  return {by(&HestonParameters::kappa), by(&HestonParameters::theta),        by(&HestonParameters::sigma),
          by(&HestonParameters::rho),   complement > 0 ? 1 / complement : 0, model.sigma > 0 ? 1 / model.sigma : 0};
}

// By step, then Heston asset.
void write_slopes(Batch& batch, const std::vector<const HestonParameters*>& models) {
  double last_time = 0;
  for (u32 step = 0; step < batch.steps(); ++step) {
    const double time = batch.times[step] - (step == 0 ? 0 : batch.times[step - 1]);
    const bool is_alike = abs(time - last_time) < 1e-9 * time;
    for (const HestonParameters* model : models) {
      batch.slopes.push_back(is_alike ? HestonSlopes(batch.slopes[batch.slopes.size() - models.size()])
                                      : slopes_over(*model, time));
    }
    if (!is_alike) last_time = time;
  }
}

u32 columns_of(const Event& event) { return static_cast<u32>(event.columns.size()); }

}  // namespace

void attach_sweep(Batch& batch, const BookedTrade& trade, const MarketData& market) {
  const Payoff& payoff = trade.payoff;
  const auto sweep = std::make_shared<Sweep>();
  SweepLayout& layout = sweep->layout = {
      batch.states,        0, columns_of(payoff.settlement), batch.asset_count(), batch.step_draws, 0, 0, 0, 0,
      batch.reads_bridge()};
  std::vector<const HestonParameters*> models;
  for (u32 i = 0; i < batch.asset_count(); ++i) {
    if (const auto* model = std::get_if<HestonParameters>(&market.assets[payoff.assets[i]].diffusion))
      models.push_back(model);
    layout.step_sums += step_adjoints(batch.assets[i]);
    layout.has_bridge = layout.has_bridge || batch.assets[i].quanto;
  }
  layout.heston_assets = static_cast<u32>(models.size());
  layout.step_floats += layout.assets + layout.heston_assets;
  write_slopes(batch, models);
  // An event has at most a discount for each of its payments, and the interest.
  for (const Event& event : payoff.events) {
    const auto is_given = [](const Column& column) { return column.kind == Column::Kind::given; };
    layout.event_columns = std::max(
        layout.event_columns, columns_of(event) - static_cast<u32>(std::ranges::count_if(event.columns, is_given)));
  }

  const auto back_of = [&](const Event& event, u32 first_column) {
    const ReverseLayout where = {layout.first_summed(), layout.seed(), first_column,
                                 [&](Op op, u32 asset) { return layout.bar(asset, bar_of(op)); }};
    Sweep::Back back = {reversed(event, batch.states, where, sweep->pool), static_cast<u32>(batch.header.size()), 0, 0};
    batch.header.insert(batch.header.end(), back.constants->begin(), back.constants->end());
    return back;
  };
  for (std::size_t i = 0; i < payoff.events.size(); ++i) {
    Sweep::Back& back = sweep->events.emplace_back(back_of(payoff.events[i], layout.first_event_column()));
    u32& doubles =
        batch.events[i].cadence == Batch::Event::Cadence::last_step ? layout.last_doubles : layout.step_doubles;
    back.first_double = std::exchange(doubles, doubles + static_cast<u32>(back.states_read.size()));
    back.first_sum = std::exchange(layout.step_sums, layout.step_sums + static_cast<u32>(back.columns.size()));
  }
  sweep->settlement = back_of(payoff.settlement, layout.first_settlement_column());
  sweep->unit = trade.sweep_scale;

  const u64 rows = layout.step_row(batch.steps()) + batch.tables.size();
  batch.counts.clear();
  batch.shared_counters = static_cast<u32>(std::min<u64>(rows * sweep_bins, ~0U));
  batch.settlements.front().counters = batch.shared_counters;
  batch.path_cost *= 3;
  batch.sweep = sweep;
}

}  // namespace lockstep
