// The fused pricing kernel: a thread is a lane and a warp is a chunk, so the size of a block changes nothing.
#pragma once

#include "engine/cuda/kernel/atomics.cuh"
#include "engine/cuda/kernel/sobol_source.cuh"
#include "engine/cuda/kernel/twister_sources.cuh"

namespace lockstep {

__device__ __forceinline__ void add_atomically(ExactSum& sum, double x) {
  if (x == 0) return;
  const ExactSum::Term term = ExactSum::term(x);
  LOCKSTEP_UNROLL
  for (int i = 0; i < 3; ++i) atomicAdd(reinterpret_cast<u64*>(sum.limbs + term.first_limb + i), term.digits[i]);
}

// The lanes that name the same counter add to it together.
__device__ __forceinline__ void count_outcome(i64* counters, double outcome, bool wanted) {
  const u32 index = wanted ? static_cast<u32>(outcome) : ~0U;
  const u32 alike = __match_any_sync(whole_warp, index);
  if (wanted && threadIdx.x % chunk_lanes == __ffs(alike) - 1) add_atomically(counters[index], __popc(alike));
}

__device__ __forceinline__ i64* bins_of(const Launch& launch, u32 trade) {
  return launch.counters + launch.shared_counters + u64{trade} * bin_counters;
}

// One trade's sums over some paths.
struct TradeSums {
  Sums<double> sums;
  u32 paid = 0;

  __device__ __forceinline__ void add(double value, double anchor, bool wanted) {
    sums.add(wanted ? value - anchor : 0);
    paid += ::min((high_word(value) & 0x7fffffffU) | low_word(value), wanted ? 1U : 0U);
  }

  __device__ __forceinline__ void add(const TradeSums& other) {
    sums.deviations += other.sums.deviations;
    sums.squares += other.sums.squares;
    paid += other.paid;
  }
};

__device__ __forceinline__ void tally_chunk(TradeSums total, u64 chunk, Tally& tally) {
  LOCKSTEP_UNROLL
  for (u32 stride = chunk_lanes / 2; stride != 0; stride /= 2) {
    const auto across = [&](auto x) { return __shfl_xor_sync(whole_warp, x, stride); };
    total.add({{across(total.sums.deviations), across(total.sums.squares)}, across(total.paid)});
  }
  const u32 lane = threadIdx.x % chunk_lanes;
  if (lane == 0 && !is_defined(total.sums)) atomicMax(&tally.undefined_chunk, chunk + 1);
  if (lane == 0) atomicAdd(&tally.paid, total.paid);
  if (lane == 0 && is_defined(total.sums)) atomicMax(&tally.largest_squares, bits_of(total.sums.squares));
  if (lane < 2 && is_defined(total.sums)) {
    add_atomically(lane == 0 ? tally.deviations : tally.squares,
                   lane == 0 ? total.sums.deviations : total.sums.squares);
  }
}

// What a thread of a launch is to value.
template <class Shape>
struct LaneWork {
  u32 lane;  // from the start of the launch
  u64 chunk;
  u32 samples;
  int wanted;  // of those

  __device__ LaneWork(const Launch& launch, u32 own)
      : lane(own),
        chunk(launch.chunk(own / chunk_lanes)),
        samples(Shape::shared_streams ? launch.chunking.lane_samples : 1),
        wanted(static_cast<int>(launch.samples_in(chunk) - own % chunk_lanes * samples)) {}
};

__device__ __forceinline__ Members members_of(const Launch& launch) {
  return {launch.members, launch.member_doubles, launch.varied_asset, launch.varied_numbers};
}

// Calls body(normals).
template <class Shape, class Source, class Body>
__device__ __forceinline__ void with_normals(const Source& source, const Body& body) {
  Normals<Source> normals = {source};
  [[maybe_unused]] typename Shape::Real slots[Shape::bridge_slots * Shape::step_draws + 1];
  if constexpr (Shape::bridge_slots != 0) {
    for (u32 draw = 0; draw < Shape::step_draws; ++draw) slots[draw] = 0.0;
    normals.slots = slots;
  }
  body(normals);
}

__device__ __forceinline__ bool has_samples(const Launch& launch, u32 lane) {
  const u64 chunk = launch.chunk(lane / chunk_lanes);
  return lane / chunk_lanes < launch.chunks && chunk < launch.end_chunk && launch.samples_in(chunk) != 0;
}

// Calls body(work, normals) for each lane that the thread has. Threads that share a twister all walk, wanted or not.
template <class Shape, class Source, class Body>
__device__ __forceinline__ void with_lane(const Launch& launch, const Body& body) {
  stage_tables();
  leave_if_stopped(launch.stop);
  const auto walk = [&](u32 lane) {
    with_normals<Shape>(Source(launch, lane, launch.steps * Shape::step_draws),
                        [&](Normals<Source>& normals) { body(LaneWork<Shape>(launch, lane), normals); });
  };
  if constexpr (requires { Source::window_rows; }) {
    Source::each_lane(launch, walk);
  } else {
    const u32 lane = blockIdx.x * blockDim.x + threadIdx.x;
    if (has_samples(launch, lane)) walk(lane);
  }
}

// finish(sample) brings the lane's next sample to its end. align() is called before each run of unrolled samples.
template <class Shape, class Finish, class Align>
__device__ __forceinline__ void price_lane(const Launch& launch, const LaneWork<Shape>& work, const Finish& finish,
                                           const Align& align) {
  const u32 lane = work.lane;
  const u64 chunk = work.chunk;
  const u32 lane_samples = work.samples;
  const int wanted = work.wanted;
  constexpr bool ladder = Shape::fused_trades == 0;
  const u32 trades = Shape::fused_trades > 1 ? launch.trades : Shape::fused_trades;
  TradeSums totals[Shape::members][ladder ? 1 : Shape::fused_trades];
  const Members members = members_of(launch);

  const auto take_sample = [&](u32 round, bool is_wanted) {
    Sample<Shape> sample;
    finish(sample);
    members.each<Shape>([&](u32 which, u64 offset) {
      sample.each([&](const Path<Shape>& path, auto) {
        Shape::outcomes(path.states[which], [&](u32 first_counter, double outcome) {
          count_outcome(launch.counters + u64{which} * launch.member_counters + first_counter, outcome, is_wanted);
        });
      });
      const auto states = [&](u32 pair_side) { return sample.paths[pair_side].states[which]; };
      for (u32 trade = 0; trade != trades; ++trade) {
        const double* trade_numbers = launch.trade_numbers + offset + trade * Shape::trade_size;
        totals[which][trade].add(settle_sample<Shape>(states, trade_numbers), trade_numbers[Shape::anchor], is_wanted);
      }
    });
    LOCKSTEP_UNROLL
    for (u32 i = 0; ladder && i < Shape::sample_paths * Shape::states; ++i) {
      launch.states[(i * lane_samples + round) * u64{launch.lanes()} + lane] =
          static_cast<double>(sample.paths[i / Shape::states].states[0][i % Shape::states]);
    }
  };

  // Only a job's last chunk can be short, so the others take the shortest paths in runs, and with no test.
  constexpr u32 run = Shape::unrolled_paths;
  u32 round = 0;
  if (run > 1 && launch.samples_in(chunk) == chunk_lanes * lane_samples) {
    LOCKSTEP_UNROLL_BY(1)
    for (; round + run <= lane_samples; round += run) {
      align();
      LOCKSTEP_UNROLL
      for (u32 k = 0; k < run; ++k) take_sample(round + k, true);
    }
  }
  LOCKSTEP_UNROLL_BY(1)
  for (; round < lane_samples; ++round) take_sample(round, static_cast<int>(round) < wanted);

  const bool has_replicates = Shape::bridge_slots != 0 || Shape::restarts;
  const u32 copy = has_replicates ? launch.chunking.replicate(chunk) : blockIdx.x % launch.tally_copies;
  members.each<Shape>([&](u32 which, u64 /*offset*/) {
    for (u32 trade = 0; trade != trades; ++trade) {
      if constexpr (Shape::is_binned) {
        i64* const bins = bins_of(launch, trade) + u64{which} * launch.member_counters + lane % chunk_lanes;
        FixedSum::split(totals[which][trade].sums.deviations,
                        [&](u32 digit, i64 amount) { add_atomically(bins[digit * chunk_lanes], amount); });
      }
      tally_chunk(totals[which][trade], chunk, launch.tallies[(which * trades + trade) * launch.tally_copies + copy]);
    }
  });
}

// That of this row of the grid. It is read from memory, so the compiler cannot tell by itself where it points.
__device__ __forceinline__ const Launch& packed_launch(const Launch* launches) {
  const Launch& launch = launches[blockIdx.y];
  __builtin_assume(__isGlobal(launch.header));
  __builtin_assume(__isGlobal(launch.step_numbers));
  __builtin_assume(__isGlobal(launch.trade_numbers));
  __builtin_assume(__isGlobal(launch.segment_ends));
  __builtin_assume(__isGlobal(launch.stop));
  return launch;
}

template <class Shape, class Source>
__device__ __forceinline__ void price_paths(const Launch& launch) {
  with_lane<Shape, Source>(launch, [&](const LaneWork<Shape>& work, Normals<Source>& normals) {
    const double* restart = Shape::restarts ? launch.restarts + launch.chunking.replicate(work.chunk) *
                                                                    restart_size(Shape::asset_states + Shape::states)
                                            : nullptr;
    const auto walk_whole = [&](Sample<Shape>& sample) {
      LOCKSTEP_UNROLL
      for (u32 side = 0; Shape::is_recorded && side < Shape::sample_paths; ++side) {
        const u64 panel = (work.chunk / tile_chunks - launch.first_panel_tile) * Shape::sample_paths + side;
        sample.paths[side].trace = launch.panels + panel * launch.panel_size + work.lane % tile_lanes;
      }
      walk(sample, normals, launch.header, launch.step_numbers, launch.tables, launch.steps, launch.stop, restart,
           members_of(launch));
    };
    price_lane(launch, work, walk_whole, [&] { normals.template start_run<Shape::unrolled_paths>(); });
  });
}

}  // namespace lockstep
