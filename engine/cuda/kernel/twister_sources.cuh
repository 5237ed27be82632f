// The twisters as sources of normals. A tile's row of 256 words serves one draw of each of its paths.
#pragma once

#include "engine/cuda/kernel/sources.cuh"

namespace lockstep {

__device__ __forceinline__ double element(double x) { return x; }
__device__ __forceinline__ float element(Single x) { return x.v; }

// A pair lies across neighbouring lanes. The even lane has their words for one draw and the odd lane for the next, and
// they swap halves.
template <class Real>
__device__ __forceinline__ Pair<Real> swapped_normals(u32 for_radius, u32 for_angle) {
  const Pair<Real> mine = box_muller(centred_uniform<Real>(for_radius), centred_uniform<Real>(for_angle));
  const bool odd = threadIdx.x % 2 != 0;
  const Real other = __shfl_xor_sync(whole_warp, element(odd ? mine.first : mine.second), 1);
  return {odd ? other : mine.first, odd ? mine.second : other};
}

// A block of 256 threads owns a twister, and walks a run of tiles with it. No word leaves the multiprocessor.
template <class Shape>
struct Mt19937Source {
  using Real = typename Shape::Real;
  static constexpr u32 n = Mt19937::n, m = Mt19937::m;
  static constexpr u32 window_rows = 16;  // made between moves of the state back to the window's start

  u32 state = 0;  // where it starts in the window
  int rows_left;

  __device__ Mt19937Source(const Launch& /*launch*/, u32 /*lane*/, u32 path_draws) : rows_left(path_draws) {}

  // Calls walk(lane) for each of the block's tiles.
  template <class Walk>
  static __device__ __forceinline__ void each_lane(const Launch& launch, const Walk& walk) {
    u32* const kept = launch.twisters[blockIdx.x].words;
    Team::each(n, [&](u32 i) { window()[i] = kept[i]; });
    // The count is plainly the same in every thread, which lets the compiler keep constants in uniform registers.
    const u32 first = blockIdx.x * launch.run_chunks;
    const u64 left = launch.end_chunk - ::min(launch.first_chunk + blockIdx.x * launch.run_stride, launch.end_chunk);
    const u32 end = first + static_cast<u32>(::min(u64{launch.run_chunks}, left));
    LOCKSTEP_UNROLL_BY(1)
    for (u32 chunk = first; chunk < end; chunk += tile_chunks) walk(chunk * chunk_lanes + threadIdx.x);
    Team::each(n, [&](u32 i) { kept[i] = window()[i]; });
  }

  // After an odd last row, the other one goes unused, and is made again for the next tile.
  __device__ __forceinline__ Pair<Real> pair() {
    make_two_rows();
    const u32 own = threadIdx.x % 2 == 0 ? threadIdx.x : threadIdx.x + twister_tile - 1;
    const uint2 words = reinterpret_cast<const uint2&>(window()[state + n + own]);
    state += 2 * twister_tile;
    rows_left -= 2;
    if (rows_left <= 0 || state == window_rows * twister_tile) move_back(state - (rows_left < 0 ? twister_tile : 0));
    return swapped_normals<Real>(temper(Mt19937(), words.x), temper(Mt19937(), words.y));
  }

 private:
  using Team = BlockTeam<twister_tile>;

  static __device__ __forceinline__ u32* window() {
    alignas(8) __shared__ u32 words[n + window_rows * twister_tile];
    return words;
  }

  // Of the new words, each needs only the one n - m before it. The same thread makes that, so one barrier does.
  __device__ __forceinline__ void make_two_rows() const {
    u32* const x = window() + state + threadIdx.x;
    if (threadIdx.x < n - m) {
      u32 word = x[m];
      LOCKSTEP_UNROLL
      for (u32 i = 0; i < 2 * twister_tile; i += n - m) {
        if (i + n - m <= 2 * twister_tile || threadIdx.x + i < 2 * twister_tile)
          x[i + n] = word = recur(Mt19937(), x[i], x[i + 1], word);
      }
    }
    __syncthreads();
  }

  // Through registers, since the two places may overlap.
  __device__ __forceinline__ void move_back(u32 from) {
    u32 words[3];
    LOCKSTEP_UNROLL
    for (u32 k = 0; k < 3; ++k) words[k] = window()[from + k * (n / 3) + ::min(threadIdx.x, n / 3 - 1)];
    __syncthreads();
    LOCKSTEP_UNROLL
    for (u32 k = 0; k < 3 && threadIdx.x < n / 3; ++k) window()[k * (n / 3) + threadIdx.x] = words[k];
    __syncthreads();
    state = 0;
  }
};

// The small twisters make only 32 words at a time, so a kernel of their own has put them in memory.
template <class Shape>
struct Mt2203Source {
  using Real = typename Shape::Real;
  static constexpr u32 row_pairs = twister_tile / 2;

  const uint2* words;
  u32 row;
  u32 last_row;
  uint2 ahead[2];  // the next pairs, whose loads are under way

  __device__ Mt2203Source(const Launch& launch, u32 lane, u32 path_draws)
      : words(reinterpret_cast<const uint2*>(launch.words) + u64{lane / twister_tile} * path_draws * row_pairs +
              lane % twister_tile / 2),
        row(lane % 2),
        last_row(path_draws - 1),
        ahead{fetch(), fetch()} {}

  __device__ __forceinline__ Pair<Real> pair() {
    const uint2 two = ahead[0];
    ahead[0] = ahead[1];
    ahead[1] = fetch();
    return swapped_normals<Real>(two.x, two.y);
  }

 private:
  __device__ __forceinline__ uint2 fetch() {
    row += 2;
    return __ldcs(words + ::min(row - 2, last_row) * row_pairs);
  }
};

}  // namespace lockstep
