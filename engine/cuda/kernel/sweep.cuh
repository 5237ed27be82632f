// The second of the adjoint kernels. It walks the listed paths back, in full warps, with their adjoints in registers.
#pragma once

#include "engine/cuda/kernel/tape.cuh"
#include "models/asset_adjoint.hpp"

namespace lockstep {

struct RegisterAdjoints {
  double* first;

  __device__ __forceinline__ double get(u32 which) const { return first[which]; }
  __device__ __forceinline__ void set(u32 which, double value) const { first[which] = value; }
  __device__ __forceinline__ void add(u32 which, double value) const { set(which, get(which) + value); }
};

// The path's tape stands just after the step, and is left just before it. `sums.row` is the step's first.
template <class Shape>
__device__ __forceinline__ void step_back(const Launch& launch, const double* header, const double* step_numbers,
                                          u32 step, bool is_last, Path<Shape>& path, double* registers,
                                          SweepSums<Shape> sums) {
  constexpr SweepLayout layout = Shape::layout;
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
    return correlate<double>(header + Shape::correlation, asset, [&](u32 i) { return independent[i]; });
  };
  each_asset([&](u32 index, const AssetLayout& asset) {
    independent[index] = taped(asset.first.normal);
    each_state<Shape>(asset, [&](u32 k) {
      const u32 place = layout.taped_state(asset.first, k);
      if (k > 0 || asset.shape.process.dimensions.is_local) before[index][k] = earlier(place);
      path.assets[index][k] = layout.has_bridge ? earlier(place) : taped(place);
    });
  });
  // The tape has no bridges, so the step is taken again.
  LOCKSTEP_UNROLL_BY(Shape::unrolled_assets)
  for (u32 turn = 0; layout.has_bridge && turn < Shape::assets; ++turn) {
    const u32 index = asset_in_turn(turn, Shape::assets, Shape::rates);
    const AssetLayout asset = Shape::asset(index);
    advance<Shape::processes>(asset.shape, {step_numbers + asset.first.number, launch.tables}, path.assets[index],
                              shock(index), own_normals(asset), path);
  }
  LOCKSTEP_UNROLL
  for (u32 k = 0; k != Shape::own_draws; ++k) path.draws[k] = taped(Shape::step_draws - Shape::own_draws + k);

  i64* const first_sum = sums.row;
  if (is_last) {
    // The closing events have the last step's numbers and sums, wherever the path ended.
    SweepSums<Shape> closing = sums;
    closing.row = launch.counters + layout.step_row(launch.steps - 1) * sweep_bins;
    closing.is_row_gathered = false;
    Shape::last_events_back(path, registers, launch.header,
                            launch.step_numbers + u64{launch.steps - 1} * Shape::step_size, closing);
  }
  path.doubles -= layout.step_doubles * chunk_lanes;
  Shape::events_back(path, registers, header, step_numbers, sums);

  const auto held_by = [&](u32 index) {
    return RegisterAdjoints{registers + layout.asset_adjoints(Shape::asset(index).first)};
  };
  const auto held_by_rate = [&](u32 rate) { return held_by(Shape::assets - Shape::rates + rate); };
  each_asset([&](u32 index, const AssetLayout& asset) {
    sums.row = first_sum + asset.first.sum * sweep_bins;
    const StepData data = {.numbers = step_numbers + asset.first.number,
                           .tables = launch.tables,
                           .slopes = launch.slopes + u64{step} * layout.assets.slope + asset.first.slope};
    const double shock_bar =
        reverse_step<Shape::processes>(asset.shape, data, before[index], path.assets[index], shock(index),
                                       own_normals(asset), layout.has_bridge, held_by(index), held_by_rate, sums);
    for (u32 other = 0; index > 0 && other <= index; ++other) {
      double& loading_bar = registers[layout.loading(index, other)];
      loading_bar = fma(shock_bar, independent[other], loading_bar);
    }
  });
}

// A thread with no path of its own follows a neighbour's or the first, with adjoints of 0.
template <class Shape>
__device__ __forceinline__ void walk_back(const Launch& launch) {
  const Cohort cohort = cohort_of<Shape>(launch, Shape::sample_paths);
  const u32 count = launch.counts->live[cohort.segment];
  if (cohort.count == 0 || cohort.place - threadIdx.x >= count) return;
  stage_tables();
  if (Shape::staged_steps == 0) leave_if_stopped(launch.stop);
  const u32* const listed = launch.live_paths + cohort.first * Shape::sample_paths;
  const u32 own = cohort.place < count ? listed[cohort.place] : no_path;
  const u32 live = __ballot_sync(whole_warp, own != no_path);
  const bool is_live = own != no_path;
  const u32 number = live == 0 ? (Shape::has_segments ? listed[0] : 0)
                               : __shfl_sync(whole_warp, own, is_live ? threadIdx.x : __ffs(live) - 1);

  bool is_lost = false;
  SweepSums<Shape> sums = sums_of<Shape>(launch, number, is_lost);
  const Tape<Shape> tape(launch, number);
  Path<Shape> path;
  tape.seek(path, cohort.steps, launch.steps);
  Registers<Shape> registers(launch, tape.last_states, chunk_lanes);
  registers.each_summed([&](u32, double& adjoint, bool) { adjoint = is_live ? adjoint : 0; });
  each_step_back<Shape>(launch, cohort.steps, [&](u32 step, i64* row, bool is_gathered) {
    const double* header = launch.header;
    const double* step_numbers = launch.step_numbers + u64{step} * Shape::step_size;
    if constexpr (Shape::staged_steps != 0) {
      using Staged = StagedSteps<Shape>;
      const u32 earlier = step % Shape::staged_steps;
      if (step + 1 == cohort.steps || earlier + 1 == Shape::staged_steps)
        Staged::fetch(launch, {}, step - earlier, earlier + 1);
      header = Staged::header();
      step_numbers = Staged::step_numbers() + earlier * Shape::step_size;
    } else {
      poll_stop<Shape>(launch.stop, step);
    }
    sums.row = row;
    sums.is_row_gathered = is_gathered;
    step_back(launch, header, step_numbers, step, step + 1 == cohort.steps, path, registers.values, sums);
  });
  registers.each_summed([&](u32 i, double adjoint, bool is_final) {
    if (!is_final) sums.whole_path(i, is_live ? adjoint : 0);
  });
  if (is_lost && is_live) add_atomically(launch.counters[0], 1);
}

}  // namespace lockstep
