// The first of the adjoint kernels. It walks paths forward onto tapes in memory, and lists those that have adjoints.
//
// Paths with segments are first walked without a tape, to sort them by their last segment. Each block then has paths of
// one length.
#pragma once

#include "engine/cuda/kernel/segments.cuh"
#include "engine/cuda/kernel/sweep_sums.cuh"

namespace lockstep {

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
    const u32 blocks = divide_up(count * threads_each, blockDim.x);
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
  __device__ __forceinline__ Registers(const Launch& launch, const double* last_states, u32 stride) {
    LOCKSTEP_UNROLL
    for (u32 i = 0; i < Shape::states; ++i) values[i] = last_states[i * stride];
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
    take_steps_together(sample, normals, launch, 0, cohort.steps, {});
    close_sample(sample, launch.header, launch.step_numbers, launch.steps, {});
    const bool is_wanted = static_cast<int>(round) < work.wanted;
    LOCKSTEP_UNROLL
    for (u32 pair_side = 0; pair_side < Shape::sample_paths; ++pair_side) {
      const Tape<Shape> tape(launch, number(pair_side));
      LOCKSTEP_UNROLL
      for (u32 i = 0; i < Shape::states; ++i) tape.last_states[i * chunk_lanes] = sample.paths[pair_side].states[0][i];
      const SweepSums<Shape> sums = sums_of<Shape>(launch, number(pair_side), is_lost);
      bool is_live = false;
      Registers<Shape>(launch, tape.last_states, chunk_lanes).each_summed([&](u32 i, double adjoint, bool is_final) {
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
    if (may_leave<Shape>(launch, cohort.place >= cohort.count)) return;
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

  // Of a sample that has ended. One without any, like a call that was knocked out, needs no tape.
  static __device__ __forceinline__ bool has_adjoints(Sample<Untaped>& sample, const Launch& launch) {
    close_sample(sample, launch.header, launch.step_numbers, launch.steps, {});
    bool has_any = false;
    for (const Path<Untaped>& path : sample.paths)
      Registers<Shape>(launch, path.states[0], 1).each_summed([&](u32, double adjoint, bool) {
        has_any |= adjoint != 0;
      });
    return has_any;
  }
};

}  // namespace lockstep
