// The kernels that train an exercise rule. The trace runs by tile, then date, then feature.
#pragma once

#include "engine/cuda/kernel/products.cuh"
#include "engine/cuda/kernel/staged_steps.cuh"

namespace lockstep {

// A thread walks one antithetic pair. `tile_values` is the size of a tile's trace.
template <class Shape>
__device__ __forceinline__ void trace_paths(const Launch& launch, u64 tile_values) {
  stage_tables();
  if constexpr (Shape::staged_steps == 0) leave_if_stopped(launch.stop);
  const u32 pair = blockIdx.x * blockDim.x + threadIdx.x;
  Normals<PhiloxSource<Shape>> normals = {{launch, pair, 0}};
  Sample<Shape> sample;
  sample.paths[0].trace = launch.states + pair / tile_pairs * tile_values + pair % tile_pairs;
  sample.paths[1].trace = sample.paths[0].trace + tile_pairs;
  start_sample(sample, launch.header, nullptr, {});
  take_steps_together(sample, normals, launch, 0, launch.steps, {});
  close_sample(sample, launch.header, launch.step_numbers, launch.steps, {});
}

// A block takes a tile: each thread works out one path's basis functions, and then each warp sums some of their
// products.
template <class Step>
__device__ __forceinline__ void step_back(const StepBack& step, const double* trace, double* lasting, i64* sums) {
  __shared__ double rows[Step::basis_size + 1][tile_lanes];
  stage_tables();
  double* const own = lasting + u64{blockIdx.x} * lasting_states * tile_lanes + threadIdx.x;
  const auto feature = [&](u32 date, u32 i) {
    return trace[((u64{blockIdx.x} * step.dates + date) * Step::features + i) * tile_lanes + threadIdx.x];
  };
  double state[lasting_states + 2 * Step::features];
  LOCKSTEP_UNROLL
  for (u32 i = 0; i < lasting_states; ++i) state[i] = own[i * tile_lanes];
  LOCKSTEP_UNROLL
  for (u32 i = 0; i < Step::features; ++i) {
    state[lasting_states + i] = feature(step.later, i);
    state[lasting_states + Step::features + i] = feature(step.earlier, i);
  }
  struct {
    double* trace;
  } path = {&rows[0][threadIdx.x]};
  Step::run(path, state, step.numbers);
  LOCKSTEP_UNROLL
  for (u32 i = 0; i < lasting_states; ++i) own[i * tile_lanes] = state[i];
  __syncthreads();

  // Later rows have fewer products, so the last warps take two pairs of them.
  static_assert(largest_basis <= 4 * tile_chunks);
  LOCKSTEP_UNROLL_BY(1)
  for (u32 pair = threadIdx.x / chunk_lanes; 2 * pair < Step::basis_size; pair = 2 * tile_chunks - 1 - pair) {
    add_products(rows, Step::basis_size, 2 * pair, sums);
    if (pair >= tile_chunks) break;
  }
}

}  // namespace lockstep
