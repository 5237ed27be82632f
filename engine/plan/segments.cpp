// A segment ends after a step that may have ended paths, once it has cost enough.
#include "engine/plan/segments.hpp"

namespace lockstep {
namespace {

// In Black-Scholes steps. Putting a path away and taking it up again costs about two on a GPU.
constexpr double least_segment_cost = 48;

std::vector<bool> steps_that_store(u32 state, const Batch& batch) {
  std::vector<bool> stores(batch.steps());
  for (const Batch::PlacedEvent& event : batch.events) {
    const auto is_store = [&](const Instruction& instruction) {
      return instruction.stores != Instruction::none && event.first_state + instruction.stores == state;
    };
    if (std::ranges::none_of(event.code->instructions, is_store)) continue;
    for (u32 step = 0; step < batch.steps(); ++step) stores[step] = stores[step] || batch.is_due(event, step);
  }
  return stores;
}

// Of the states that must change first, the one with the fewest chances decides.
std::vector<bool> steps_that_may_end(const Ending& ending, const Batch& batch) {
  std::vector<bool> fewest(batch.steps(), true);
  for (const StateRange& range : ending) {
    if (range.holds(batch.header[batch.states_offset() + range.state])) continue;
    std::vector<bool> own = steps_that_store(range.state, batch);
    if (std::ranges::count(own, true) < std::ranges::count(fewest, true)) fewest = std::move(own);
  }
  return fewest;
}

}  // namespace

// A twister serves a whole tile at once, and the adjoints of Sobol's points are summed by whole warps.
bool may_have_segments(const Batch& batch, bool is_sweep) {
  if (is_sweep && (is_twister(batch.generator) || batch.generator == Generator::sobol)) return false;
  return batch.lane_samples() == 1 && batch.restarts.empty() && batch.path_cost >= 2 * least_segment_cost;
}

void place_segments(const Ending& ending, Batch& batch) {
  const std::vector<bool> may_end = steps_that_may_end(ending, batch);
  const auto least_steps =
      static_cast<u32>(batch.steps() * max(least_segment_cost / batch.path_cost, 1.0 / most_segments)) + 1;
  batch.segment_ends.clear();
  for (u32 end = least_steps; end + least_steps / 2 < batch.steps(); ++end) {
    if (!may_end[end - 1] || batch.segments() + 1 == most_segments) continue;
    batch.segment_ends.push_back(end);
    end += least_steps - 1;
  }
  batch.segment_ends.push_back(batch.steps());
  if (batch.segments() == 1) return;
  batch.first_range = static_cast<u32>(batch.header.size());
  for (const auto [state, low, high] : ending) {
    batch.ending_states.push_back(state);
    batch.header.insert(batch.header.end(), {low, high});
  }
}

}  // namespace lockstep
