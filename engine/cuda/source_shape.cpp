// The measured limits on unrolling, and the constants that follow from them.
#include "engine/cuda/source_shape.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "engine/cuda/kernel/launch.hpp"

namespace lockstep {
namespace {

using Cadence = Batch::PlacedEvent::Cadence;

// In Black-Scholes steps of one thread. A GPU that is full of such threads takes some 10 ms over the first.
constexpr double long_lane_cost = 16'384;
constexpr std::size_t stop_poll_cost = 256;

// So many draws leave nothing half used, and bring MRG32k3a's state back to the same registers.
u32 generator_period(const Batch& batch) {
  if (batch.generator == Generator::mrg32k3a) return 6;
  return batch.generator == Generator::philox ? philox_normals(batch.is_single) : 2;
}

std::size_t step_instructions(const Batch& batch) {
  std::size_t instructions = 0;
  for (const Batch::PlacedEvent& event : batch.events) {
    if (event.cadence != Cadence::last_step) instructions += event.code->instructions.size();
  }
  return instructions;
}

// The limit leaves room for an exercise rule beside a note's own events.
u32 unrolled_steps(const Batch& batch) {
  const std::size_t instructions = step_instructions(batch);
  if (batch.steps() == 1 || batch.step_draws > 7 || instructions > 280) return 1;
  if (batch.step_draws <= 2 && instructions <= 40) return std::max(4U, generator_period(batch)) / batch.step_draws;
  return batch.generator == Generator::sobol || (batch.sweep && has_segments(batch)) ? 1 : 1 + batch.step_draws % 2;
}

u32 steps_between_polls(const Batch& batch) {
  const std::size_t step_cost = batch.step_draws + step_instructions(batch) / 20;
  return static_cast<u32>(std::bit_floor(std::max<std::size_t>(stop_poll_cost / step_cost, 1)));
}

u32 header_size(const Batch& batch) { return static_cast<u32>(batch.header.size() + batch.header.size() % 2); }

// See staged_steps.cuh. More memory would be missed by the first-level cache, and fewer steps are not worth the
// barriers.
u32 staged_steps(const Batch& batch, const KernelForm& form) {
  constexpr u32 most_doubles = 2048, most_steps = 64, longest_run = 4;
  const u32 room = most_doubles / form.members;
  const bool gains = has_segments(batch) || (form.is_training && batch.steps() >= most_steps);
  if (!gains || header_size(batch) > room) return 0;
  return std::min((room - header_size(batch)) / batch.step_size, most_steps) / longest_run * longest_run;
}

}  // namespace

std::vector<std::pair<const char*, u32>> shape_constants(const Batch& batch, const KernelForm& form) {
  const bool shared_streams = batch.lane_samples() > 1;
  const auto is_local = [](const AssetLayout& asset) { return asset.shape.process.dimensions.is_local; };
  const auto has_outputs = [](const Batch::PlacedEvent& event) { return !event.code->outputs.empty(); };
  return {
      {"assets", batch.asset_count()},
      {"rates", batch.layout.rates},
      {"drivers", static_cast<u32>(batch.layout.drivers.size())},
      {"is_linked", batch.layout.is_linked()},
      {"sample_paths", batch.sample_paths},
      {"bridge_slots", batch.bridge.slots},
      {"padded", batch.generator == Generator::sobol && batch.path_draws() > sobol_dimensions},
      {"index_bytes", batch.generator == Generator::sobol && batch.chunking.samples > 1U << 16 ? 4 : 2},
      {"has_segments", has_segments(batch)},
      {"processes", batch.layout.processes()},
      {"most_normals", batch.layout.most(&AssetShape::normals)},
      {"most_states", batch.layout.most(&AssetShape::states)},
      {"asset_states", batch.layout.total.state},
      {"own_draws", batch.own_draws},
      {"step_draws", batch.step_draws},
      {"pairs_draws", batch.pairs_draws},
      {"states", batch.states},
      {"step_size", batch.step_size},
      {"asset_columns", batch.layout.total.number},
      {"trade_size", batch.trade_size},
      {"anchor", Batch::anchor_number},
      {"starts", batch.starts_offset()},
      {"correlation", batch.correlation_offset()},
      {"first_states", batch.states_offset()},
      {"one_step", batch.steps() == 1},
      {"restarts", !batch.restarts.empty()},
      {"is_binned", batch.is_binned},
      {"is_recorded", std::ranges::any_of(batch.events, has_outputs)},
      {"is_taped", batch.sweep != nullptr},
      {"is_long", is_wide(batch) || has_segments(batch) || batch.lane_cost() > long_lane_cost},
      {"steps_between_polls", steps_between_polls(batch)},
      {"shared_streams", shared_streams},
      {"fused_trades", is_ladder(batch) ? 0 : (batch.trades.size() == 1 ? 1 : most_fused_trades)},
      {"unrolled_assets", is_wide(batch) ? 1 : batch.asset_count()},
      {"looks_up", !is_wide(batch) && std::ranges::any_of(batch.layout.assets, is_local)},
      {"unrolled_steps", form.varied_like ? 1 : unrolled_steps(batch)},
      {"members", form.members},
      {"varies", form.varied_like.has_value()},
      {"varied_like", form.varied_like.value_or(0)},
      {"header_size", header_size(batch)},
      {"staged_steps", staged_steps(batch, form)},
      {"unrolled_paths",
       shared_streams && batch.path_draws() == 1 ? (batch.trades.size() == 1 ? generator_period(batch) : 2) : 1},
  };
}

// Half of a multiprocessor's registers for each block. A sweep or a convoy of several assets would take them all, and
// is faster with twice the threads and some spills. One asset would take too few, and build its constants afresh at
// each step.
bool wants_two_blocks(const Batch& batch, u32 members) {
  if (members > 1 && batch.asset_count() > 1) return true;
  return batch.sweep ? batch.asset_count() > 2 : batch.asset_count() == 1;
}

u32 most_members(const Batch& batch) {
  if (batch.sweep || is_ladder(batch)) return 1;
  // More states would spill, and more instructions take long to compile.
  const u32 by_states = 36 / (batch.states * batch.sample_paths);
  const auto by_code = static_cast<u32>(2000 / (1 + step_instructions(batch) * batch.sample_paths));
  return std::clamp(std::min(by_states, by_code), 1U, 6U);
}

// Unrolled, thirty assets take seconds to compile.
bool is_wide(const Batch& batch) { return batch.asset_count() > 8; }

bool is_ladder(const Batch& batch) { return batch.trades.size() > most_fused_trades; }

bool has_segments(const Batch& batch) { return batch.segments() > 1 && !is_twister(batch.generator); }

bool shares_segments(const Batch& batch) { return has_segments(batch) && !batch.sweep && !is_ladder(batch); }

std::vector<u32> changing_states(const Batch& batch) {
  std::set<u32> states;
  for (const Batch::PlacedEvent& event : batch.events) {
    for (const Instruction& instruction : event.code->instructions) {
      if (event.cadence != Cadence::last_step && instruction.stores != Instruction::none)
        states.insert(event.first_state + instruction.stores);
    }
  }
  return {states.begin(), states.end()};
}

bool may_be_packed(const Work& work) {
  const Batch& batch = *work.batch;
  return work.tiles <= 1024 && !is_ladder(batch) && !batch.sweep && !is_twister(batch.generator) &&
         !has_segments(batch);
}

}  // namespace lockstep
