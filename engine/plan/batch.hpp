// Trades that are priced on the same paths in one pass, as plain arrays. A Plan makes it, and backends read it.
#pragma once

#include <algorithm>

#include "engine/plan/state_layout.hpp"
#include "engine/plan/tally.hpp"
#include "engine/program/ending.hpp"
#include "lockstep/job.hpp"
#include "models/process/step_writer.hpp"
#include "numerics/triangle.hpp"
#include "rng/bridge_plan.hpp"
#include "rng/sobol.hpp"
#include "rng/twister.hpp"

namespace lockstep {

inline bool is_twister(Generator generator) {
  return generator == Generator::mt19937 || generator == Generator::mt2203;
}

struct Sweep;

struct Batch {
  struct PlacedEvent {
    enum class Cadence { every_step, flagged, last_step };

    const Code* code;
    Cadence cadence;
    u32 first_state;
    u32 constants;  // where they start in the header
    u32 columns;    // where they start among a step's numbers; a flagged event's flag is the number before them
  };

  struct Settlement {
    const Code* code;
    u32 first_state;
    u32 columns;                  // where they start among a trade's constants
    u32 weight_number;            // of its control among a trade's numbers, or 0
    u32 first_counter, counters;  // those that it shares with the trade's siblings

    bool operator==(const Settlement&) const = default;
  };

  // Each path adds 1 to the counter that a state variable names.
  struct Count {
    u32 state, first_counter;
  };

  // The start of a trade's numbers.
  static constexpr u32 settlement_number = 0;  // which settlement it has
  static constexpr u32 anchor_number = 1;      // the value of path 0
  static constexpr u32 first_constant = 2;

  // The shape: all that a kernel's source depends on.
  Generator generator = {};
  bool is_single = false;  // see engine/plan/precision.hpp
  u32 sample_paths = 1;    // the paths in a sample
  StateLayout layout;
  u32 own_draws = 0;   // the payoffs', after the assets' in each step
  u32 step_draws = 0;  // in all
  // A step draws for two halves, and each normal of a diffusion is paired_normal of theirs. The rest are the first's.
  bool pairs_draws = false;
  u32 states = 0;
  u32 step_size = 0;
  u32 trade_size = 0;
  std::vector<PlacedEvent> events;
  std::vector<Settlement> settlements;
  std::vector<Count> counts;
  // A path is over once each of these states lies between its two numbers, which start at first_range in the header.
  std::vector<u32> ending_states;
  u32 first_range = 0;
  u32 shared_counters = 0;
  bool is_binned = false;  // each trade has bin_counters, after the shared ones

  u64 seed = 0;
  u64 first_stream = 0;  // of Philox
  Chunking chunking = {};
  bool has_tolerance = false;  // a trade may need fewer samples
  std::vector<double> times;   // the end of each step
  std::vector<double>
      header;  // each AssetSpot, the assets' states today, the correlation factor, the payoffs' states, event constants
  std::vector<double> step_numbers;   // for each step: each asset's step, then the events' flags and columns
  std::vector<double> trade_numbers;  // for each trade
  std::vector<AssetTables> tables;    // for each asset

  // For each asset, of all that moves it but the shocks. Batches may share a walk of the assets for which these agree.
  std::vector<Sha256> asset_digests;
  Sha256 schedule_digest = {};  // of its times, and of the events that are due at each

  // See engine/plan/segments.hpp. These are the steps taken by the end of each segment, and the last is all of them.
  std::vector<u32> segment_ends;

  // If there are any, each replicate takes up a path under way: see AssetLayout::start.
  std::vector<double> restarts;

  // With a sweep, the batch gives its counters alone. See engine/plan/sweep.hpp.
  std::shared_ptr<const Sweep> sweep;
  std::vector<double> slopes;  // for each step: each asset's StepData::slopes

  // For Sobol's points.
  BridgePlan bridge;
  std::vector<SobolScramble> scrambles;  // by replicate, then dimension

  std::shared_ptr<Pool> pool;       // owns the codes that were rewritten for this batch
  std::vector<std::size_t> trades;  // positions in the book
  double path_cost = 0;             // roughly, in Black-Scholes steps

  u32 steps() const { return static_cast<u32>(times.size()); }
  u32 segments() const { return static_cast<u32>(segment_ends.size()); }
  u32 segment_start(u32 segment) const { return segment == 0 ? 0 : segment_ends[segment - 1]; }
  u32 asset_count() const { return layout.total.asset; }
  u64 path_draws() const { return u64{steps()} * step_draws; }
  u64 restart_size() const { return lockstep::restart_size(layout.total.state + states); }
  u32 lane_samples() const { return chunking.lane_samples; }
  u32 dimensions() const { return static_cast<u32>(std::min<u64>(path_draws(), sobol_dimensions)); }  // not padded
  double lane_cost() const { return path_cost * sample_paths * lane_samples(); }
  double tile_cost() const { return lane_cost() * tile_lanes; }
  std::size_t tally_count() const { return trades.size() * chunking.replicates; }  // by trade, then replicate

  std::size_t counter_count() const { return shared_counters + (is_binned ? trades.size() * bin_counters : 0); }

  bool is_due(const PlacedEvent& event, u32 step) const {
    if (event.cadence == PlacedEvent::Cadence::flagged)
      return step_numbers[std::size_t{step} * step_size + event.columns - 1] != 0;
    return event.cadence == PlacedEvent::Cadence::every_step || step + 1 == steps();
  }

  bool reads_bridge() const {
    const auto reads = [](const Instruction& instruction) { return instruction.op == Op::bridge_end; };
    return std::ranges::any_of(
        events, [&](const PlacedEvent& event) { return std::ranges::any_of(event.code->instructions, reads); });
  }

  // The parts of the header.
  const AssetSpot* spots() const { return reinterpret_cast<const AssetSpot*>(header.data()); }
  u32 starts_offset() const { return asset_count() * size_in_doubles<AssetSpot>; }
  std::span<const double> starts() const { return std::span(header).subspan(starts_offset(), layout.total.state); }
  u32 correlation_offset() const { return starts_offset() + layout.total.state; }
  u32 states_offset() const { return correlation_offset() + triangle_row(asset_count()); }

  const double* numbers_of(u64 step) const { return &step_numbers[step * step_size]; }
  StepData step_of(u32 asset, u64 step) const {
    return {.numbers = numbers_of(step) + layout.assets[asset].first.number, .tables = tables[asset].data()};
  }

  const double* trade_numbers_of(std::size_t trade) const { return &trade_numbers[trade * trade_size]; }
  bool is_controlled(std::size_t trade) const {
    return settlement_of(trade).weight_number != 0 && trade_numbers_of(trade)[settlement_of(trade).weight_number] != 0;
  }
  const Settlement& settlement_of(std::size_t trade) const {
    return settlements[static_cast<std::size_t>(trade_numbers_of(trade)[settlement_number])];
  }
};

}  // namespace lockstep
