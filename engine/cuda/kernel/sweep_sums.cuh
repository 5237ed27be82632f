// How a sweep's threads add their adjoints to the sums. See engine/plan/sweep_layout.hpp.
#pragma once

#include "engine/cuda/kernel/price.cuh"

namespace lockstep {

// Shared memory has no 64-bit addition, and the compiler's loop of swaps goes round once for each lane with the same
// bin.
__device__ __forceinline__ void add_in_shared_memory(i64& counter, i64 amount) {
  u32* const halves = reinterpret_cast<u32*>(&counter);
  const auto low = static_cast<u32>(amount);
  const bool carries = atomicAdd(halves, low) + low < low;
  atomicAdd(halves + 1, static_cast<u32>(amount >> 32) + (carries ? 1 : 0));
}

// The lanes of a replicate share a bin, so they add up first.
template <bool shares_bin>
__device__ __forceinline__ void add_to_bin(i64& bin, i64 amount, bool is_shared_memory) {
  LOCKSTEP_UNROLL
  for (u32 stride = chunk_lanes / 2; shares_bin && stride != 0; stride /= 2)
    add_wrapping(amount, __shfl_xor_sync(whole_warp, amount, stride));
  if (shares_bin && threadIdx.x % chunk_lanes != 0) return;
  is_shared_memory ? add_in_shared_memory(bin, amount) : add_atomically(bin, amount);
}

template <bool shares_bin>
LOCKSTEP_RARE void add_digits(i64* first_bin, double adjoint) {
  FixedSum::split(adjoint,
                  [&](u32 digit, i64 amount) { add_to_bin<shares_bin>(first_bin[digit * sweep_bins], amount, false); });
}

// One thread's way to its bins.
template <class Shape>
struct SweepSums {
  i64* counters;
  i64* row;  // of the asset or the step in hand
  i64* cells;
  u32 bin;
  bool* is_lost;
  bool is_row_gathered = false;  // in shared memory

  static constexpr bool shares_bin = Shape::bridge_slots != 0;

  __device__ __forceinline__ i64 rounded(double adjoint) const {
    const Pair<double> checked = in_quanta(adjoint);
    *is_lost = *is_lost || checked.second != 0;
    return nearest_integer(checked.first);
  }

  __device__ __forceinline__ void number(u32 index, double adjoint) const {
    add_to_bin<shares_bin>(row[index * sweep_bins + bin], rounded(adjoint), is_row_gathered);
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
    add_digits<shares_bin>(counters + Shape::layout.register_row(index) * sweep_bins + bin, adjoint);
  }
};

// Calls take(step, where its sums go, whether that is shared memory) from the last step to the first. Additions to
// memory bound the kernel's speed, so a block first gathers its own for a few steps, if they fit.
template <class Shape, class Take>
__device__ __forceinline__ void each_step_back(const Launch& launch, u32 steps, const Take& take) {
  constexpr u32 step_counters = Shape::layout.step_sums * sweep_bins;
  constexpr u32 gathered_steps = 32 / Shape::layout.step_sums;
  const auto in_memory = [&](u32 step) { return launch.counters + Shape::layout.step_row(step) * sweep_bins; };
  if constexpr (gathered_steps == 0) {
    LOCKSTEP_UNROLL_BY(1)
    for (u32 step = steps; step-- > 0;) take(step, in_memory(step), false);
  } else {
    __shared__ i64 gathered[gathered_steps * step_counters];
    for (u32 i = threadIdx.x; i < gathered_steps * step_counters; i += blockDim.x) gathered[i] = 0;
    __syncthreads();
    LOCKSTEP_UNROLL_BY(1)
    for (u32 step = steps; step-- > 0;) {
      take(step, gathered + step % gathered_steps * step_counters, true);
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

}  // namespace lockstep
