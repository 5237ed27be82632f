// Finds each path among the lanes, walks those, and copies out what was asked for.
#include "engine/cpu/trace.hpp"

#include "engine/cpu/walker.hpp"

namespace lockstep {
namespace {

// Where a walker finds a path.
struct Address {
  u64 first_lane;  // to seek
  u32 round;
  u32 lane;   // within the walker's rows
  u64 index;  // within the range

  auto operator<=>(const Address&) const = default;
};

// In the order of the walks.
std::vector<Address> addresses_of(const Batch& batch, PathRange range, u32 walker_lanes) {
  std::vector<Address> addresses(range.count);
  const u64 replicates = batch.chunking.replicates;
  for (u64 index = 0; index < range.count; ++index) {
    const u64 path = range.first + index;
    const u64 sample = path / batch.sample_paths;
    const u64 own_lane = sample / replicates / batch.lane_samples();  // within its replicate
    const u64 lane = (own_lane / tile_lanes * replicates + sample % replicates) * tile_lanes + own_lane % tile_lanes;
    addresses[index] = {.first_lane = lane - lane % walker_lanes,
                        .round = static_cast<u32>(sample / replicates % batch.lane_samples()),
                        .lane = static_cast<u32>(lane % walker_lanes + path % batch.sample_paths * walker_lanes),
                        .index = index};
  }
  std::ranges::sort(addresses);
  return addresses;
}

Trace empty_trace(const Batch& batch, u64 paths, const TraceRequest& request) {
  Trace made = {.draws = {batch.steps(), request.has_draws ? batch.step_draws : 0, paths},
                .assets = {batch.steps(), request.has_assets ? batch.layout.total.state : 0, paths},
                .payoff_states = {batch.steps(), request.payoff_states.size(), paths},
                .events = std::vector<Trace::Occurrences>(request.events.size()),
                .settlement = {1, request.settlement.size(), paths}};
  for (std::size_t which = 0; which < made.events.size(); ++which) {
    auto& [steps, results] = made.events[which];
    for (u32 step = 0; step < batch.steps(); ++step) {
      if (batch.is_due(batch.events[which], step)) steps.push_back(step);
    }
    results = {steps.size(), request.events[which].size(), paths};
  }
  return made;
}

// Walks the next round, in which the `wanted` paths lie.
void trace_round(Walker& walker, std::span<const Address> wanted, const TraceRequest& request, Trace& out) {
  const Batch& batch = walker.batch();
  const u32 round = walker.round();
  const auto copy = [&](const auto& row, double* to) {
    for (const Address& at : wanted) to[at.index] = row[at.lane];
  };
  const auto copy_results = [&](const std::vector<u32>& instructions, TraceTable& table, std::size_t time) {
    for (std::size_t i = 0; i < instructions.size(); ++i)
      copy(walker.results(instructions[i]), table.place_of(time, i));
  };
  const auto copy_step = [&](u32 step) {
    for (u32 k = 0; request.has_draws && k < batch.step_draws; ++k) copy(walker.draws(k), out.draws.place_of(step, k));
    for (const auto& [shape, first] : batch.layout.assets) {
      for (u32 k = 0; request.has_assets && k < shape.states(); ++k)
        copy(walker.asset_state(first, k), out.assets.place_of(step, first.state + k));
    }
  };
  std::vector<std::size_t> occurrences(batch.events.size());
  walker.walk([&](u32 step, const Batch::PlacedEvent* event) {
    if (event == nullptr) {
      copy_step(step);
    } else if (const std::size_t which = event - batch.events.data(); which < request.events.size()) {
      copy_results(request.events[which], out.events[which].results, occurrences[which]++);
    }
    for (std::size_t i = 0; i < request.payoff_states.size(); ++i)
      copy(walker.payoff_state(request.payoff_states[i], round), out.payoff_states.place_of(step, i));
  });
  if (request.settlement.empty()) return;
  walker.settle(request.trade, round);
  copy_results(request.settlement, out.settlement, 0);
}

}  // namespace

Trace trace(const Batch& batch, PathRange range, const TraceRequest& request, const Stages& stages,
            Progress& progress) {
  const u64 lane_paths = u64{batch.sample_paths} * batch.lane_samples() * batch.chunking.replicates;
  Walker walker(batch, stages, divide_up(range.count, lane_paths), &progress);
  Trace out = empty_trace(batch, range.count, request);
  const std::vector<Address> addresses = addresses_of(batch, range, walker.lanes());
  for (auto next = addresses.begin(); next != addresses.end();) {
    const u64 first_lane = next->first_lane;
    walker.seek(first_lane);
    while (next != addresses.end() && next->first_lane == first_lane) {
      progress.poll();
      const auto is_in_round = [&](const Address& at) {
        return at.first_lane == first_lane && at.round == walker.round();
      };
      const std::span wanted(next, std::find_if_not(next, addresses.end(), is_in_round));
      next += std::ssize(wanted);
      trace_round(walker, wanted, request, out);
    }
  }
  return out;
}

}  // namespace lockstep
