// Each generator as a thread's source of normal pairs. `lane` counts from the start of the launch.
#pragma once

#include "engine/cuda/kernel/launch.hpp"
#include "rng/box_muller.hpp"
#include "rng/twister.hpp"

namespace lockstep {

inline constexpr u32 whole_warp = 0xffffffffU;

struct MrgSource {
  Mrg32k3a<> generator;

  __device__ MrgSource(const Launch& launch, u32 lane, u32 /*path_draws*/)
      : generator(launch.first_stream.jumped(launch.jumps[jump_table_size + lane / jump_table_size])
                      .jumped(launch.jumps[lane % jump_table_size])) {}

  __device__ __forceinline__ Pair<double> pair() { return normal_pair(generator); }
};

// A twister's pairs lie across neighbouring lanes. The even lane works out their pair for one draw and the odd lane
// for the next, and they swap halves.
struct TwisterSource {
  static constexpr u32 row_pairs = twister_tile / 2;

  const uint2* words;
  u32 row;
  u32 last_row;

  __device__ TwisterSource(const Launch& launch, u32 lane, u32 path_draws)
      : words(reinterpret_cast<const uint2*>(launch.words) + u64{lane / twister_tile} * path_draws * row_pairs +
              lane % twister_tile / 2),
        row(lane % 2),
        last_row(path_draws - 1) {}

  __device__ __forceinline__ Pair<double> pair() {
    const uint2 two = __ldcs(words + ::min(row, last_row) * row_pairs);
    row += 2;
    const Pair<double> mine = box_muller(twister_uniform(two.x), twister_uniform(two.y));
    const bool odd = threadIdx.x % 2 != 0;
    const double other = __shfl_xor_sync(whole_warp, odd ? mine.first : mine.second, 1);
    return {odd ? other : mine.first, odd ? mine.second : other};
  }
};

}  // namespace lockstep
