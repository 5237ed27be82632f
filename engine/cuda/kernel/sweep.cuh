// The adjoint kernels. One walks paths forward onto tapes in memory, and lists those that have adjoints. The other
// walks those back, in full warps, with their adjoints in registers. See engine/plan/sweep_layout.hpp.
//
// Paths with segments are first walked without a tape, to sort them by their last segment. Each block of these kernels then has
// paths of one length.
#pragma once

#include "engine/cuda/kernel/segments.cuh"
#include "models/asset_adjoint.hpp"

namespace lockstep {

// One thread's way to its bins.
template <class Shape>
struct SweepSums {
  i64* counters;
  i64* row;  // of the asset or the step in hand
  i64* cells;
  u32 bin;
  bool* is_lost;

  // The lanes of a replicate share a bin, so they add up first.
  __device__ __forceinline__ void add(i64* to, i64 amount) const {
    LOCKSTEP_UNROLL
    for (u32 stride = chunk_lanes / 2; Shape::bridge_slots != 0 && stride != 0; stride /= 2) {
      add_wrapping(amount, __shfl_xor_sync(whole_warp, amount, stride));
    }
    if (Shape::bridge_slots == 0 || threadIdx.x % chunk_lanes == 0) add_atomically(to[bin], amount);
  }

  __device__ __forceinline__ i64 rounded(double adjoint) const {
    const Pair<double> checked = in_quanta(adjoint);
    *is_lost = *is_lost || checked.second != 0;
    return nearest_integer(checked.first);
  }

  __device__ __forceinline__ void number(u32 index, double adjoint) const {
    add(row + index * sweep_bins, rounded(adjoint));
  }

  // Two neighbouring lanes add the two numbers of one's cell and then of the other's, which halves the memory requests.
  __device__ __forceinline__ void cell(u64 table, double u, double level_bar, double slope_bar) const {
    const u32 odd = threadIdx.x % 2;
    const auto own = static_cast<u32>(cell_counter(low_word(u + rounding_shift), bin));
    const u32 other = __shfl_xor_sync(whole_warp, own, 1);
    const i64 kept = rounded(odd != 0 ? slope_bar : level_bar);
    const i64 given = __shfl_xor_sync(whole_warp, rounded(odd != 0 ? level_bar : slope_bar), 1);
    i64* const first = cells + table * sweep_bins + odd;
    add_atomically(first[odd != 0 ? other : own], odd != 0 ? given : kept);
    add_atomically(first[odd != 0 ? own : other], odd != 0 ? kept : given);
  }

  __device__ __forceinline__ void whole_path(u32 index, double adjoint) const {
    *is_lost = *is_lost || !fits_fixed_sum(adjoint);
    i64* const first = counters + Shape::layout.register_row(index) * sweep_bins;
    FixedSum::split(adjoint, [&](u32 digit, i64 amount) { add(first + digit * sweep_bins, amount); });
  }
};

struct RegisterAdjoints {
  double* first;

  __device__ __forceinline__ double get(u32 which) const { return first[which]; }
  __device__ __forceinline__ void set(u32 which, double value) const { first[which] = value; }
  __device__ __forceinline__ void add(u32 which, double value) const { set(which, get(which) + value); }
};

// The path's tape stands just after the step, and is left just before it. `sums.row` is the step's first.
template <class Shape>
__device__ __forceinline__ void step_back(const Launch& launch, u32 step, bool is_last, Path<Shape>& path,
                                          double* registers, SweepSums<Shape> sums) {
  constexpr SweepLayout layout = Shape::layout;
  const double* step_numbers = launch.step_numbers + u64{step} * Shape::step_size;
  path.floats -= layout.step_floats() * chunk_lanes;
  const auto taped = [&](u32 index) -> double { return path.floats[index * chunk_lanes]; };
  const auto earlier = [&](u32 index) -> double {
    return (path.floats - layout.step_floats() * chunk_lanes)[index * chunk_lanes];
  };
  double independent[Shape::assets];
  AssetPath<double, Shape::most_states - 1> before[Shape::assets];
  const auto each_asset = [&](const auto& body) {
    LOCKSTEP_UNROLL_BY(Shape::unrolled_assets)
    for (u32 index = 0; index < Shape::assets; ++index) body(index, Shape::asset(index));
  };
  const auto own_normals = [&](const AssetLayout& asset) {
    return [&, first = asset.first.normal](u32 k) { return taped(first + k); };
  };

  const auto shock = [&](u32 asset) {
    return correlate<double>(launch.header + Shape::correlation, asset, [&](u32 i) { return independent[i]; });
  };
  each_asset([&](u32 index, const AssetLayout& asset) {
    independent[index] = taped(asset.first.normal);
    each_state<Shape>(asset, [&](u32 k) {
      const u32 place = layout.taped_state(asset.first, k);
      if (k > 0 || asset.shape.process.dimensions.is_local) before[index][k] = earlier(place);
      path.assets[index][k] = layout.has_bridge ? earlier(place) : taped(place);
    });
    // The tape has no bridges, so the step is taken again.
    if (layout.has_bridge) {
      advance<Shape::processes>(asset.shape, {step_numbers + asset.first.number, launch.tables}, path.assets[index],
                                shock(index), own_normals(asset));
    }
  });
  LOCKSTEP_UNROLL
  for (u32 k = 0; k != Shape::own_draws; ++k) path.draws[k] = taped(Shape::step_draws - Shape::own_draws + k);

  i64* const first_sum = sums.row;
  if (is_last) {
    // The closing events have the last step's numbers and sums, wherever the path ended.
    SweepSums<Shape> closing = sums;
    if (step + 1 != launch.steps) closing.row = launch.counters + layout.step_row(launch.steps - 1) * sweep_bins;
    Shape::last_events_back(path, registers, launch.header,
                            launch.step_numbers + u64{launch.steps - 1} * Shape::step_size, closing);
  }
  path.doubles -= layout.step_doubles * chunk_lanes;
  Shape::events_back(path, registers, launch.header, step_numbers, sums);

  each_asset([&](u32 index, const AssetLayout& asset) {
    sums.row = first_sum + asset.first.sum * sweep_bins;
    const StepData data = {.numbers = step_numbers + asset.first.number,
                           .tables = launch.tables,
                           .slopes = launch.slopes + u64{step} * layout.assets.slope + asset.first.slope};
    const double shock_bar = reverse_step<Shape::processes>(
        asset.shape, data, before[index], path.assets[index], shock(index), own_normals(asset), layout.has_bridge,
        RegisterAdjoints{registers + layout.asset_adjoints(asset.first)}, sums);
    for (u32 other = 0; index > 0 && other <= index; ++other) {
      double& loading_bar = registers[layout.loading(index, other)];
      loading_bar = fma(shock_bar, independent[other], loading_bar);
    }
  });
}

// The tapes of a chunk of paths lie side by side. Each has the path's last states, its doubles, and its floats.
template <class Shape>
struct Tape {
  static constexpr SweepLayout layout = Shape::layout;

  double* last_states;

  // Paths are numbered by chunk, then round, then side of the pair, then lane.
  __device__ __forceinline__ Tape(const Launch& launch, u32 path)
      : last_states(launch.states + path / chunk_lanes * kept_doubles(layout, launch.steps) * chunk_lanes +
                    path % chunk_lanes),
        lane_(path % chunk_lanes) {}

  // Points the path at what follows so many steps, of `all`. The floats of its start come first.
  __device__ __forceinline__ void seek(Path<Shape>& path, u64 steps, u32 all) const {
    double* const doubles = last_states + Shape::states * chunk_lanes;
    path.doubles = doubles + steps * layout.step_doubles * chunk_lanes;
    path.floats = reinterpret_cast<float*>(doubles - lane_ + layout.tape_doubles(all) * chunk_lanes) +
                  (steps + 1) * layout.step_floats() * chunk_lanes + lane_;
  }

 private:
  u32 lane_;
};

// The tapes that one block has a share of: those of the samples that end with one segment.
struct Cohort {
  u32 segment, steps;
  u32 first, count;  // of its samples, by their place among all; without segments, of its lanes
  u32 place;         // of this thread, among the cohort's
};

// Each cohort has whole blocks, with so many threads for each sample. A block past them all has a count of 0.
template <class Shape>
__device__ __forceinline__ Cohort cohort_of(const Launch& launch, u32 threads_each) {
  u32 block = blockIdx.x;
  if (!Shape::has_segments) return {0, launch.steps, 0, launch.lanes(), block * blockDim.x + threadIdx.x};
  for (u32 segment = launch.segments; segment-- > 0;) {
    const u32 count = launch.counts->ended[segment];
    const u32 blocks = (count * threads_each + blockDim.x - 1) / blockDim.x;
    if (block < blocks) {
      return {segment, launch.segment_ends[segment], launch.lanes() - samples_entering(launch, segment), count,
              block * blockDim.x + threadIdx.x};
    }
    block -= blocks;
  }
  return {};
}

// Of the sample at that place.
__device__ __forceinline__ u32 ended_lane(const Launch& launch, u32 place) {
  return launch.lists[2 * launch.lanes() + place];
}

template <class Shape>
__device__ __forceinline__ SweepSums<Shape> sums_of(const Launch& launch, u32 path, bool& is_lost) {
  const u32 rounds = Shape::shared_streams ? launch.chunking.lane_samples : 1;
  const u32 chunk = path / (chunk_lanes * Shape::sample_paths * rounds);
  u32 bin = path;
  if (Shape::bridge_slots != 0) bin = launch.chunking.replicate(launch.chunk(chunk));
  if (Shape::has_segments) bin = ended_lane(launch, chunk * chunk_lanes + path % chunk_lanes);
  return {.counters = launch.counters,
          .row = nullptr,
          .cells = launch.counters + Shape::layout.step_row(launch.steps) * sweep_bins,
          .bin = bin % sweep_bins,
          .is_lost = &is_lost};
}

template <class Shape>
struct Registers {
  static constexpr SweepLayout layout = Shape::layout;

  double values[layout.registers()] = {};

  // Those at the end of a path, with the settlement undone.
  __device__ __forceinline__ Registers(const Launch& launch, const Tape<Shape>& tape) {
    LOCKSTEP_UNROLL
    for (u32 i = 0; i < Shape::states; ++i) values[i] = tape.last_states[i * chunk_lanes];
    values[layout.seed()] = launch.seed_adjoint;
    Shape::settle_back(values, launch.header, launch.trade_numbers);
  }

  // Calls visit(index, value, whether it is a column of the settlement's) for those that are summed.
  template <class Visit>
  __device__ __forceinline__ void each_summed(const Visit& visit) {
    LOCKSTEP_UNROLL_BY(Shape::unrolled_assets == Shape::assets ? layout.registers() : 1)
    for (u32 i = layout.first_summed(); i < layout.registers(); ++i)
      visit(i, values[i], i >= layout.first_settlement_column() && i < layout.first_asset_adjoint());
  }
};

// A place on the list of paths that only fills up a warp.
inline constexpr u32 no_path = ~0U;

// The lanes of a replicate add up together, so they stay together.
template <class Shape>
__device__ __forceinline__ void list_path(const Launch& launch, const Cohort& cohort, u32 path, bool is_live) {
  const bool is_listed = Shape::bridge_slots != 0 ? __any_sync(whole_warp, is_live) != 0 : is_live;
  const u32 place = next_place(launch.counts->live[cohort.segment], is_listed);
  if (is_listed) launch.live_paths[cohort.first * Shape::sample_paths + place] = is_live ? path : no_path;
}

// `place` decides where its tapes lie.
template <class Shape, class Source>
__device__ __forceinline__ void tape_lane(const Launch& launch, const Cohort& cohort, u32 place,
                                          const LaneWork<Shape>& work, Normals<Source>& normals) {
  bool is_lost = false;
  LOCKSTEP_UNROLL_BY(1)
  for (u32 round = 0; round < work.samples; ++round) {
    const auto number = [&](u32 pair_side) {
      return ((place / chunk_lanes * work.samples + round) * Shape::sample_paths + pair_side) * chunk_lanes +
             place % chunk_lanes;
    };
    Sample<Shape> sample;
    LOCKSTEP_UNROLL
    for (u32 pair_side = 0; pair_side < Shape::sample_paths; ++pair_side) {
      Tape<Shape>(launch, number(pair_side)).seek(sample.paths[pair_side], 0, launch.steps);
      Path<Shape> start;
      start.floats = sample.paths[pair_side].floats - Shape::layout.step_floats() * chunk_lanes;
      start_assets(start, launch.header, nullptr);
      LOCKSTEP_UNROLL_BY(Shape::unrolled_assets)
      for (u32 index = 0; index < Shape::assets; ++index) start.tape_states(Shape::asset(index));
    }
    start_sample(sample, launch.header, nullptr, {});
    take_steps(sample, normals, launch.header, launch.step_numbers, launch.tables, cohort.steps, launch.stop, {});
    close_sample(sample, launch.header, launch.step_numbers, launch.steps, {});
    const bool is_wanted = static_cast<int>(round) < work.wanted;
    LOCKSTEP_UNROLL
    for (u32 pair_side = 0; pair_side < Shape::sample_paths; ++pair_side) {
      const Tape<Shape> tape(launch, number(pair_side));
      LOCKSTEP_UNROLL
      for (u32 i = 0; i < Shape::states; ++i) tape.last_states[i * chunk_lanes] = sample.paths[pair_side].states[0][i];
      const SweepSums<Shape> sums = sums_of<Shape>(launch, number(pair_side), is_lost);
      bool is_live = false;
      Registers<Shape>(launch, tape).each_summed([&](u32 i, double adjoint, bool is_final) {
        if (is_final) sums.whole_path(i, is_wanted ? adjoint : 0);
        is_live = is_live || (!is_final && adjoint != 0);
      });
      list_path<Shape>(launch, cohort, number(pair_side), is_live && is_wanted);
    }
  }
  if (is_lost) add_atomically(launch.counters[0], 1);
}

// A thread with no sample of its own tapes the cohort's last again.
template <class Shape, class Source>
__device__ __forceinline__ void tape_paths(const Launch& launch) {
  const Cohort cohort = cohort_of<Shape>(launch, 1);
  if constexpr (Shape::has_segments) {
    if (cohort.count == 0) return;
    stage_tables();
    leave_if_stopped(launch.stop);
    if (__shfl_sync(whole_warp, cohort.place, 0) >= cohort.count) return;
    const u32 place = cohort.first + ::min(cohort.place, cohort.count - 1);
    LaneWork<Shape> work(launch, ended_lane(launch, place));
    if (cohort.place >= cohort.count) work.wanted = 0;
    with_normals<Shape>(Source(launch, work.lane, 0, Start::scattered),
                        [&](Normals<Source>& normals) { tape_lane(launch, cohort, place, work, normals); });
  } else {
    with_lane<Shape, Source>(launch, [&](const LaneWork<Shape>& work, Normals<Source>& normals) {
      tape_lane(launch, cohort, work.lane, work, normals);
    });
  }
}

template <class Shape>
struct Untaped : Shape {
  static constexpr u32 is_taped = 0;
};

// Calls take(step, where its sums go) from the last step to the first. Additions to memory bound the kernel's speed, so
// a block first gathers its own for a few steps, if they fit.
template <class Shape, class Take>
__device__ __forceinline__ void each_step_back(const Launch& launch, u32 steps, const Take& take) {
  constexpr u32 step_counters = Shape::layout.step_sums * sweep_bins;
  constexpr u32 gathered_steps = 32 / Shape::layout.step_sums;
  const auto in_memory = [&](u32 step) { return launch.counters + Shape::layout.step_row(step) * sweep_bins; };
  if constexpr (gathered_steps == 0) {
    LOCKSTEP_UNROLL_BY(1)
    for (u32 step = steps; step-- > 0;) take(step, in_memory(step));
  } else {
    __shared__ i64 gathered[gathered_steps * step_counters];
    for (u32 i = threadIdx.x; i < gathered_steps * step_counters; i += blockDim.x) gathered[i] = 0;
    __syncthreads();
    LOCKSTEP_UNROLL_BY(1)
    for (u32 step = steps; step-- > 0;) {
      take(step, gathered + step % gathered_steps * step_counters);
      if (step % gathered_steps != 0) continue;
      __syncthreads();
      LOCKSTEP_UNROLL_BY(1)
      for (u32 i = threadIdx.x; i < ::min(gathered_steps, steps - step) * step_counters; i += blockDim.x) {
        add_atomically(in_memory(step)[i], gathered[i]);
        gathered[i] = 0;
      }
      __syncthreads();
    }
  }
}

// A thread with no path of its own follows a neighbour's or the first, with adjoints of 0.
template <class Shape>
__device__ __forceinline__ void walk_back(const Launch& launch) {
  const Cohort cohort = cohort_of<Shape>(launch, Shape::sample_paths);
  const u32 count = launch.counts->live[cohort.segment];
  if (cohort.count == 0 || cohort.place - threadIdx.x >= count) return;
  stage_tables();
  leave_if_stopped(launch.stop);
  const u32* const listed = launch.live_paths + cohort.first * Shape::sample_paths;
  const u32 own = cohort.place < count ? listed[cohort.place] : no_path;
  const u32 live = __ballot_sync(whole_warp, own != no_path);
  const bool is_live = own != no_path;
  const u32 number = live == 0 ? (Shape::has_segments ? listed[0] : 0) : __shfl_sync(whole_warp, own, is_live ? threadIdx.x : __ffs(live) - 1);

  bool is_lost = false;
  SweepSums<Shape> sums = sums_of<Shape>(launch, number, is_lost);
  const Tape<Shape> tape(launch, number);
  Path<Shape> path;
  tape.seek(path, cohort.steps, launch.steps);
  Registers<Shape> registers(launch, tape);
  registers.each_summed([&](u32, double& adjoint, bool) { adjoint = is_live ? adjoint : 0; });
  each_step_back<Shape>(launch, cohort.steps, [&](u32 step, i64* row) {
    poll_stop<Shape>(launch.stop, step);
    sums.row = row;
    step_back(launch, step, step + 1 == cohort.steps, path, registers.values, sums);
  });
  registers.each_summed([&](u32 i, double adjoint, bool is_final) {
    if (!is_final) sums.whole_path(i, is_live ? adjoint : 0);
  });
  if (is_lost && is_live) add_atomically(launch.counters[0], 1);
}

}  // namespace lockstep
