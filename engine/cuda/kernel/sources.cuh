// The generators that a thread runs by itself, each as its source of normals. `lane` counts from the start of the
// launch.
#pragma once

#include "engine/cuda/kernel/launch.hpp"
#include "engine/cuda/kernel/walk.hpp"
#include "rng/philox.hpp"

namespace lockstep {

template <class Shape>
struct MrgSource {
  using Real = typename Shape::Real;
  using Generator = Mrg32k3a<double, has_fast_doubles && !is_single<Real>>;

  Generator generator;

  __device__ MrgSource(const Launch& launch, u32 lane, u32 /*path_draws*/) {
    // A warp shares its first jump, so three of its lanes work out a row each.
    using Exact = Mrg32k3a<>;
    const MrgJump& far = launch.jumps[jump_table_size + lane / jump_table_size];
    const u32 first = Exact::First::dot(far.first[lane % chunk_lanes % 3], launch.first_stream.first).value();
    const u32 second = Exact::Second::dot(far.second[lane % chunk_lanes % 3], launch.first_stream.second).value();
    Exact near;
    LOCKSTEP_UNROLL
    for (int row = 0; row < 3; ++row) {
      near.first[row] = Exact::First(__shfl_sync(whole_warp, first, row));
      near.second[row] = Exact::Second(__shfl_sync(whole_warp, second, row));
    }
    near = near.jumped(launch.jumps[lane % jump_table_size]);
    if constexpr (sizeof(Generator) == sizeof(Exact)) {
      generator = near;
    } else {
      generator = near.as<Generator>();
    }
  }

  __device__ __forceinline__ Pair<Real> pair() {
    if constexpr (is_single<Real>) {
      const Real for_radius = generator.template uniform<Real>();
      return box_muller(for_radius, generator.template uniform<Real>());
    } else {
      return normal_pair(generator);
    }
  }
};

template <class Shape>
struct PhiloxSource {
  using Real = typename Shape::Real;

  const PhiloxKeys& keys;
  u64 stream;
  u32 block = 0;
  PhiloxBlock words = {};
  bool has_spare = false;  // in single precision, the last two words

  __device__ PhiloxSource(const Launch& launch, u32 lane, u32 /*path_draws*/)
      : keys(launch.philox_keys), stream(launch.first_philox_stream + launch.first_chunk * chunk_lanes + lane) {}

  __device__ __forceinline__ Pair<Real> pair() {
    if constexpr (is_single<Real>) {
      words = has_spare ? PhiloxBlock::of(words.words[2], words.words[3]) : philox_block(keys, stream, block++);
      has_spare = !has_spare;
      return box_muller(centred_uniform<Real>(words.words[0]), centred_uniform<Real>(words.words[1]));
    } else {
      words = philox_block(keys, stream, block++);
      return box_muller(words.for_radius(), words.for_angle());
    }
  }
};

// A warp has consecutive points of one replicate, so nearly all that it reads is the same for its threads.
template <class Shape>
struct SobolSource {
  using Real = typename Shape::Real;

  const Launch& launch;
  const SobolScramble* scrambles;
  u32 replicate, index;

  __device__ SobolSource(const Launch& given, u32 lane, u32 path_draws) : launch(given) {
    const u64 chunk = launch.first_chunk + lane / chunk_lanes;
    replicate = launch.chunking.replicate(chunk);
    index = static_cast<u32>(launch.chunking.first_lane(chunk)) + lane % chunk_lanes;
    scrambles = launch.scrambles + replicate * ::min(path_draws, sobol_dimensions);
  }

  __device__ __forceinline__ Real normal(u32 dimension) const {
    const u32 word = Shape::padded && dimension >= sobol_dimensions
                         ? sobol_padding(launch.seed, replicate, index, dimension)
                         : scrambles[dimension](launch.directions[dimension].reversed_point(index));
    return sobol_normal<Real>(static_cast<Element<Real>>(static_cast<int>(word)));
  }
};

// Sobol's normals come one at a time, through a bridge for each of a step's draws.
template <class Shape>
struct Normals<SobolSource<Shape>> {
  using Real = typename Shape::Real;

  SobolSource<Shape> source;
  Real* stacks;  // apart from this struct, so that only they go to local memory
  const BridgeStep* step = source.launch.bridge_steps;
  u32 draw = 0;

  template <u32 draws>
  __device__ __forceinline__ bool is_aligned() const {
    return true;
  }
  template <u32 draws>
  __device__ __forceinline__ void assume_aligned() {}

  __device__ __forceinline__ Real next() {
    const auto normal = [&](u32 rank) { return source.normal(rank * Shape::step_draws + draw); };
    const auto z = bridge_normal<Real>(*step, source.launch.bridge_splits, stacks + draw, Shape::step_draws, normal);
    if (Shape::step_draws == 1 || ++draw == Shape::step_draws) {
      draw = 0;
      ++step;
    }
    return z;
  }
};

}  // namespace lockstep
