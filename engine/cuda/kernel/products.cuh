// Sums the products of a regression's rows over a tile, in the order of engine/plan/regression.hpp.
#pragma once

#include "engine/cuda/kernel/architecture.hpp"
#include "engine/cuda/kernel/atomics.cuh"
#include "engine/plan/regression.hpp"

namespace lockstep {

// Each of a lane's two sums is to be added to that of the lane `stride` away. This lane takes on one, and that the
// other.
__device__ __forceinline__ double add_across(double lower, double upper, u32 stride) {
  const bool is_upper = (threadIdx.x & stride) != 0;
  return (is_upper ? upper : lower) + __shfl_xor_sync(whole_warp, is_upper ? lower : upper, stride);
}

// A warp sums the products of the rows `first` and `first + 1` with those from them on. Memory is the limit, so
// it holds these two in registers, and takes the others two at a time.
__device__ __forceinline__ void add_products(const double (*rows)[tile_lanes], u32 basis_size, u32 first, i64* sums) {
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

}  // namespace lockstep
