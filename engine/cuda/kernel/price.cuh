// The fused pricing kernel: a thread is a lane and a warp is a chunk, so the size of a block changes nothing.
#pragma once

#include "engine/cuda/kernel/sources.cuh"

namespace lockstep {

__device__ __forceinline__ void add_atomically(ExactSum& sum, double x) {
  if (x == 0) return;
  const ExactSum::Term term = ExactSum::term(x);
  LOCKSTEP_UNROLL
  for (int i = 0; i < 3; ++i) atomicAdd(reinterpret_cast<u64*>(sum.limbs + term.first_limb + i), term.digits[i]);
}

// One trade's sums over some paths.
struct TradeSums {
  Sums<double> sums;
  u32 paid = 0;

  __device__ __forceinline__ void add(double value, double anchor, bool wanted) {
    if (!wanted) return;
    sums.add(value - anchor);
    if (value != 0) ++paid;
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

template <class Shape, class Source>
__device__ __forceinline__ void price_paths(const Launch& launch) {
  stage_tables();
  const u32 lane = blockIdx.x * blockDim.x + threadIdx.x;
  const u64 chunk = launch.chunk(lane / chunk_lanes);
  if (lane / chunk_lanes >= launch.chunks || chunk >= launch.end_chunk || launch.samples_in(chunk) == 0) return;

  constexpr bool ladder = Shape::fused_trades == 0;
  const u32 lane_samples = Shape::shared_streams ? launch.chunking.lane_samples : 1;
  const u32 trades = Shape::fused_trades > 1 ? launch.trades : Shape::fused_trades;
  const int wanted = static_cast<int>(launch.samples_in(chunk) - lane % chunk_lanes * lane_samples);
  Normals<Source> normals = {Source(launch, lane, launch.steps * Shape::step_draws)};
  [[maybe_unused]] double stacks[Shape::bridge_slots * Shape::step_draws + 1];
  if constexpr (Shape::bridge_slots != 0) {
    for (u32 draw = 0; draw < Shape::step_draws; ++draw) stacks[draw] = 0;
    normals.stacks = stacks;
  }
  TradeSums totals[ladder ? 1 : Shape::fused_trades];

  LOCKSTEP_UNROLL_BY(1)
  for (u32 first = 0; first < lane_samples; first += Shape::unrolled_paths) {
    if (Shape::unrolled_paths > 1) normals.has_spare = false;
    LOCKSTEP_UNROLL
    for (u32 k = 0; k < Shape::unrolled_paths; ++k) {
      const u32 round = first + k;
      Sample<Shape> sample;
      walk(sample, normals, launch.header, launch.rows, launch.tables, launch.steps);
      const auto states = [&](u32 twin) { return sample.paths[twin].states; };
      for (u32 trade = 0; trade != trades; ++trade) {
        const double* terms = launch.terms + trade * Shape::terms_size;
        totals[trade].add(settle_sample<Shape>(states, terms), terms[Shape::anchor], static_cast<int>(round) < wanted);
      }
      LOCKSTEP_UNROLL
      for (u32 i = 0; ladder && i < Shape::twins * Shape::states; ++i) {
        launch.states[(i * lane_samples + round) * u64{launch.chunks * chunk_lanes} + lane] =
            states(i / Shape::states)[i % Shape::states];
      }
    }
  }
  const u32 copy = Shape::bridge_slots != 0 ? launch.chunking.replicate(chunk) : blockIdx.x % launch.tally_copies;
  for (u32 trade = 0; trade != trades; ++trade)
    tally_chunk(totals[trade], chunk, launch.tallies[trade * launch.tally_copies + copy]);
}

}  // namespace lockstep
