// Settles many trades on stored paths. A thread takes one trade through whole chunks, so its sums stay in registers
// and a warp reads each path once for 32 trades.
#pragma once

#include "engine/cuda/kernel/segments.cuh"

namespace lockstep {

// The sum of the lanes `lane`, lane + stride, ..., in the order in which a warp's shuffles add them.
template <u32 stride, class SumLane>
__device__ __forceinline__ TradeSums sum_as_tree(u64 lane, const SumLane& sum_lane) {
  if constexpr (stride == chunk_lanes) {
    return sum_lane(lane);
  } else if constexpr (stride >= 4) {
    TradeSums total = sum_as_tree<2 * stride>(lane, sum_lane);
    total.add(sum_as_tree<2 * stride>(lane + stride, sum_lane));
    return total;
  } else {
    TradeSums total;  // a loop at the top levels keeps the code short
    LOCKSTEP_UNROLL_BY(1)
    for (u32 half = 0; half < 2; ++half) total.add(sum_as_tree<2 * stride>(lane + half * stride, sum_lane));
    return total;
  }
}

struct StoredStates {
  const double* first;
  u64 stride;

  __device__ __forceinline__ double operator[](u32 state) const { return __ldg(first + state * stride); }
};

// `teams` threads share each trade. A thread with several chunks finds them all in one replicate.
template <class Shape>
__device__ __forceinline__ void settle_ladder(const Launch& launch, u32 teams) {
  stage_tables();
  leave_if_stopped(launch.stop);
  const u32 thread = blockIdx.x * blockDim.x + threadIdx.x;
  const u32 trade = thread % launch.trades;
  if (thread / launch.trades >= teams) return;

  double trade_numbers[Shape::trade_size];
  LOCKSTEP_UNROLL
  for (u32 i = 0; i < Shape::trade_size; ++i) trade_numbers[i] = launch.trade_numbers[trade * Shape::trade_size + i];
  const u32 lane_samples = Shape::shared_streams ? launch.chunking.lane_samples : 1;
  const u64 lanes = launch.lanes();
  Tally& tally =
      launch.tallies[trade * launch.tally_copies + launch.chunking.replicate(launch.chunk(thread / launch.trades))];
  Expansion deviations;
  Expansion squares;
  u64 paid = 0;
  double largest_squares = 0;
  i64 bins[Shape::is_binned ? bin_counters : 1] = {};
  for (u32 index = thread / launch.trades; index < launch.chunks; index += teams) {
    const u64 chunk = launch.chunk(index);
    const u32 wanted = launch.samples_in(chunk);
    if (chunk >= launch.end_chunk || wanted == 0) continue;
    const double* first = launch.states + index * chunk_lanes;
    const auto sum_chunk = [&](const auto& is_wanted) {
      return sum_as_tree<1>(0, [&](u64 lane) {
        TradeSums sums;
        for (u32 round = 0; round < lane_samples; ++round) {
          const auto states = [&](u32 pair_side) {
            return StoredStates{first + (pair_side * Shape::states * lane_samples + round) * lanes + lane,
                                lane_samples * lanes};
          };
          sums.add(settle_sample<Shape>(states, trade_numbers), trade_numbers[Shape::anchor],
                   is_wanted(lane * lane_samples + round));
        }
        if constexpr (Shape::is_binned) {
          FixedSum::split(sums.sums.deviations,
                          [&](u32 digit, i64 amount) { add_wrapping(bins[digit * chunk_lanes + lane], amount); });
        }
        return sums;
      });
    };
    // Only a job's last chunk can be short, so the others are spared the test.
    const TradeSums total = wanted == chunk_lanes * lane_samples ? sum_chunk([](u64) { return true; })
                                                                 : sum_chunk([&](u64 path) { return path < wanted; });
    paid += total.paid;
    if (is_defined(total.sums)) {
      add_atomically(tally.deviations, deviations.add(total.sums.deviations));
      add_atomically(tally.squares, squares.add(total.sums.squares));
      largest_squares = max(total.sums.squares, largest_squares);
    } else {
      atomicMax(&tally.undefined_chunk, chunk + 1);
    }
  }
  add_atomically(tally.deviations, deviations.high);
  add_atomically(tally.deviations, deviations.low);
  add_atomically(tally.squares, squares.high);
  add_atomically(tally.squares, squares.low);
  for (u32 i = 0; Shape::is_binned && i < bin_counters; ++i) add_atomically(bins_of(launch, trade)[i], bins[i]);
  atomicAdd(&tally.paid, paid);
  atomicMax(&tally.largest_squares, bits_of(largest_squares));
}

}  // namespace lockstep
