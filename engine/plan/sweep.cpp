// Reverses a batch's codes, and places their tape and sums.
#include "engine/plan/sweep.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace lockstep {
namespace {

// The register that takes the adjoint of what a code observes of an asset.
u32 register_of(Op op, u32 operand, const Batch& batch, const SweepLayout& layout) {
  const ModelState state = ModelState::of(operand);
  const auto& [shape, first] = batch.layout.assets[op == Op::model_state ? state.asset : operand];
  const AssetAdjoints at = shape.adjoints();
  const u32 own = layout.asset_adjoints(first);
  switch (op) {
    case Op::log_spot: return own + at.log_spot();
    case Op::log_return: return own + at.log_return();
    case Op::model_state: return own + at.state(state.index);
    case Op::bridge_start: return own + at.bridge_start();
    case Op::bridge_end: return own + at.bridge_end();
    case Op::bridge_variance: return own + at.bridge_variance();
    case Op::bridge_skew: return own + at.bridge_skew();
    default: return own + at.spot();
  }
}

u32 columns_of(const Event& event) { return static_cast<u32>(event.columns.size()); }

}  // namespace

void attach_sweep(const Payoff& payoff, const MarketData& market, double unit, Batch& batch) {
  const auto sweep = std::make_shared<Sweep>();
  const AssetOffsets& total = batch.layout.total;
  SweepLayout& layout = sweep->layout = {.assets = total,
                                         .states = batch.states,
                                         .settlement_columns = columns_of(payoff.settlement),
                                         .step_draws = batch.step_draws,
                                         .step_sums = total.sum,
                                         .has_bridge = batch.reads_bridge()};
  batch.slopes.resize(std::size_t{batch.steps()} * total.slope);
  for (const auto& [shape, first] : batch.layout.assets) {
    market.assets[payoff.assets[first.asset]].diffusion->write_slopes(batch.times,
                                                                      {batch.slopes.data() + first.slope, total.slope});
    layout.has_bridge = layout.has_bridge || shape.quanto || batch.layout.rates > 0;
  }
  for (const Event& event : payoff.events) {
    const auto is_given = [](const Column& column) { return column.kind == Column::Kind::given; };
    layout.event_columns = std::max(
        layout.event_columns, columns_of(event) - static_cast<u32>(std::ranges::count_if(event.columns, is_given)));
  }

  const auto back_of = [&](const Event& event, u32 first_column) {
    const ReverseLayout where = {layout.first_summed(), layout.seed(), first_column,
                                 [&](Op op, u32 operand) { return register_of(op, operand, batch, layout); }};
    Sweep::ReversedEvent back = {reversed(event, batch.states, where, sweep->pool),
                                 static_cast<u32>(batch.header.size()), 0, 0};
    batch.header.insert(batch.header.end(), back.constants->begin(), back.constants->end());
    return back;
  };
  for (std::size_t i = 0; i < payoff.events.size(); ++i) {
    Sweep::ReversedEvent& back = sweep->events.emplace_back(back_of(payoff.events[i], layout.first_event_column()));
    u32& doubles =
        batch.events[i].cadence == Batch::PlacedEvent::Cadence::last_step ? layout.last_doubles : layout.step_doubles;
    back.first_double = std::exchange(doubles, doubles + static_cast<u32>(back.states_read.size()));
    back.first_sum = std::exchange(layout.step_sums, layout.step_sums + static_cast<u32>(back.columns.size()));
  }
  sweep->settlement = back_of(payoff.settlement, layout.first_settlement_column());
  sweep->unit = unit;

  u64 table_numbers = 0;
  for (const AssetTables& tables : batch.tables) {
    if (tables.size != 0) table_numbers += table_numbers % 2;
    sweep->first_cells.push_back(layout.step_row(batch.steps()) +
                                 std::exchange(table_numbers, table_numbers + tables.size));
  }
  const u64 rows = layout.step_row(batch.steps()) + table_numbers;
  batch.counts.clear();
  batch.shared_counters = static_cast<u32>(std::min<u64>(rows * sweep_bins, ~0U));
  batch.settlements.front().counters = batch.shared_counters;
  batch.path_cost *= 3;
  batch.sweep = sweep;
}

}  // namespace lockstep
