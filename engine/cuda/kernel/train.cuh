// The kernels that train an exercise rule. The trace runs by tile, then date, then feature.
#pragma once

#include "engine/cuda/kernel/staged_steps.cuh"
#include "engine/plan/regression.hpp"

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

// Each of a lane's two sums is to be added to that of the lane `stride` away. This lane takes on one, and that the
// other.
__device__ __forceinline__ double add_across(double lower, double upper, u32 stride) {
  const bool is_upper = (threadIdx.x & stride) != 0;
  return (is_upper ? upper : lower) + __shfl_xor_sync(whole_warp, is_upper ? lower : upper, stride);
}

// A warp sums the products of the rows `first` and `first + 1` with those from them on. Shared memory is the limit, so
// it holds these two in registers, and takes the others two at a time.
template <u32 basis_size>
__device__ __forceinline__ void add_products(const double (&rows)[basis_size + 1][tile_lanes], u32 first, i64* sums) {
  const u32 lane = threadIdx.x % chunk_lanes;
  double held[2][tile_chunks];
  LOCKSTEP_UNROLL
  for (u32 k = 0; k < 2 * tile_chunks; ++k) held[k % 2][k / 2] = rows[first + k % 2][lane + k / 2 * chunk_lanes];
  LOCKSTEP_UNROLL_BY(1)
  for (u32 other = first; other <= basis_size; other += 2) {
    const auto product = [&](u32 own, u32 row) {
      return lane_product<double>([&](u32 offset) {
        return Pair<double>{held[own][offset / chunk_lanes], rows[row][lane + offset]};
      });
    };
    const auto both = [&](u32 row) { return add_across(product(0, row), product(1, row), 16); };
    double sum = add_across(both(other), both(::min(other + 1, basis_size)), 8);
    LOCKSTEP_UNROLL
    for (u32 stride = 4; stride != 0; stride /= 2) sum += __shfl_xor_sync(whole_warp, sum, stride);

    // Each quarter of the warp now has one of the four sums.
    const u32 i = first + lane / 16;
    const u32 j = other + lane / 8 % 2;
    i64 amount = 0;
    FixedSum::split(sum, [&](u32 digit, i64 part) { amount = digit == lane % 8 ? part : amount; });
    if (i < basis_size && i <= j && j <= basis_size && lane % 8 < FixedSum::digits)
      add_atomically(sums[product_place(basis_size, i, j) * FixedSum::digits + lane % 8], amount);
  }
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
    add_products<Step::basis_size>(rows, 2 * pair, sums);
    if (pair >= tile_chunks) break;
  }
}

}  // namespace lockstep
