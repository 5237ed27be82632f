// MT2203 in the registers of one warp. With only 256 streams, a GPU waits on the latency of each round, and a shuffle
// takes a third of the time of shared memory and a barrier.
#pragma once

#include "rng/twister.hpp"

namespace lockstep {

// All 32 threads make the same calls. It gives the words of Twister<Team, Mt2203>.
class WarpTwister {
 public:
  __device__ __forceinline__ explicit WarpTwister(const TwisterState<Mt2203>& state) : family_(state.family) {
    LOCKSTEP_UNROLL
    for (u32 row = 0; row < rows; ++row) words_[row] = is_in_state(row) ? state.words[position(row)] : 0;
  }

  __device__ __forceinline__ void save(TwisterState<Mt2203>& state) const {
    LOCKSTEP_UNROLL
    for (u32 row = 0; row < rows; ++row) {
      if (is_in_state(row)) state.words[position(row)] = words_[row];
    }
  }

  // The next 32 outputs, one in each thread.
  __device__ __forceinline__ u32 word() {
    const u32 made = recur(family_, behind<Mt2203::n>(), behind<Mt2203::n - 1>(), behind<Mt2203::n - Mt2203::m>());
    words_[0] = words_[1];
    words_[1] = words_[2];
    words_[2] = made;
    return temper(family_, made);
  }

 private:
  static constexpr u32 width = 32, rows = 3;

  static __device__ __forceinline__ u32 lane() { return threadIdx.x % width; }
  static __device__ __forceinline__ u32 position(u32 row) { return row * width + lane() + Mt2203::n - rows * width; }
  static __device__ __forceinline__ bool is_in_state(u32 row) { return position(row) < Mt2203::n; }

  // The word so far before the one that this thread is about to make.
  template <u32 distance>
  __device__ __forceinline__ u32 behind() const {
    constexpr u32 row = rows - distance / width;
    constexpr u32 shift = distance % width;
    return __shfl_sync(0xffffffffU, lane() + shift < width ? words_[row] : words_[row - 1], lane() - shift);
  }

  Mt2203 family_;
  u32 words_[rows];  // the last 96 of the recurrence, a row of 32 in each
};

}  // namespace lockstep
