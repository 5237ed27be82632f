// Each generator as a thread's source of normals. `lane` counts from the start of the launch.
#pragma once

#include "engine/cuda/kernel/launch.hpp"
#include "engine/cuda/kernel/walk.hpp"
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

struct PhiloxSource {
  u64 seed, stream;
  u32 block = 0;

  __device__ PhiloxSource(const Launch& launch, u32 lane, u32 /*path_draws*/)
      : seed(launch.seed), stream(launch.first_chunk * chunk_lanes + lane) {}

  __device__ __forceinline__ Pair<double> pair() {
    const PhiloxBlock words = philox_block(seed, stream, block++);
    return box_muller(words.for_radius(), words.for_angle());
  }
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
    const Pair<double> mine = box_muller(centred_uniform(two.x), centred_uniform(two.y));
    const bool odd = threadIdx.x % 2 != 0;
    const double other = __shfl_xor_sync(whole_warp, odd ? mine.first : mine.second, 1);
    return {odd ? other : mine.first, odd ? mine.second : other};
  }
};

// A warp has consecutive points of one replicate, so nearly all that it reads is the same for its threads.
template <class Shape>
struct SobolSource {
  const Launch& launch;
  const SobolScramble* scrambles;
  u32 replicate, index;

  __device__ SobolSource(const Launch& given, u32 lane, u32 path_draws) : launch(given) {
    const u64 chunk = launch.first_chunk + lane / chunk_lanes;
    replicate = launch.chunking.replicate(chunk);
    index = static_cast<u32>(launch.chunking.first_lane(chunk)) + lane % chunk_lanes;
    scrambles = launch.scrambles + replicate * ::min(path_draws, sobol_dimensions);
  }

  __device__ __forceinline__ double normal(u32 dimension) const {
    const u32 word = Shape::padded && dimension >= sobol_dimensions
                         ? sobol_padding(launch.seed, replicate, index, dimension)
                         : scrambles[dimension](launch.directions[dimension].reversed_point(index));
    return normal_quantile(centred_uniform(word));
  }
};

// Sobol's normals come one at a time, through a bridge for each of a step's draws.
template <class Shape>
struct Normals<SobolSource<Shape>> {
  SobolSource<Shape> source;
  double* stacks;  // apart from this struct, so that only they go to local memory
  const BridgeStep* step = source.launch.bridge_steps;
  u32 draw = 0;
  bool has_spare = false;

  __device__ __forceinline__ double next() {
    const auto normal = [&](u32 rank) { return source.normal(rank * Shape::step_draws + draw); };
    const auto z = bridge_normal<double>(*step, source.launch.bridge_splits, stacks + draw, Shape::step_draws, normal);
    if (Shape::step_draws == 1 || ++draw == Shape::step_draws) {
      draw = 0;
      ++step;
    }
    return z;
  }
};

}  // namespace lockstep
