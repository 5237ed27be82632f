// The generators that a thread runs by itself, each as its source of normals. `lane` counts from the start of the
// launch.
#pragma once

#include "engine/cuda/kernel/launch.hpp"
#include "engine/cuda/kernel/walk.hpp"
#include "rng/philox.hpp"

namespace lockstep {

// How a thread comes by its lane.
enum class Start {
  in_order,   // its warp has a whole chunk
  scattered,  // from a list
  resumed,    // likewise, and what the source parked is yet to be given back to it
};

template <class Shape>
struct MrgSource {
  using Real = typename Shape::Real;
  using Generator = Mrg32k3a<double, has_fast_doubles && !is_single<Real>>;

  Generator generator;

  __device__ MrgSource(const Launch& launch, u32 lane, u32 /*path_draws*/, Start start = Start::in_order) {
    if (start == Start::resumed) return;
    using Exact = Mrg32k3a<>;
    const MrgJump& far = launch.jumps[jump_table_size + lane / jump_table_size];
    Exact near;
    if (start == Start::scattered) {
      near = launch.first_stream.jumped(far);
    } else {
      // A warp shares its first jump, so three of its lanes work out a row each.
      const u32 first = Exact::First::dot(far.first[lane % chunk_lanes % 3], launch.first_stream.first).value();
      const u32 second = Exact::Second::dot(far.second[lane % chunk_lanes % 3], launch.first_stream.second).value();
      LOCKSTEP_UNROLL
      for (int row = 0; row < 3; ++row) {
        near.first[row] = Exact::First(__shfl_sync(whole_warp, first, row));
        near.second[row] = Exact::Second(__shfl_sync(whole_warp, second, row));
      }
    }
    near = near.jumped(launch.jumps[lane % jump_table_size]);
    if constexpr (sizeof(Generator) == sizeof(Exact)) {
      generator = near;
    } else {
      generator = near.as<Generator>();
    }
  }

  template <class Visit>
  __device__ __forceinline__ void each_parked(const Visit& visit) {
    LOCKSTEP_UNROLL
    for (int i = 0; i < 3; ++i) {
      visit(generator.first[i]);
      visit(generator.second[i]);
    }
  }
  __device__ __forceinline__ void resume(u32 /*pairs*/) {}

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

  __device__ PhiloxSource(const Launch& launch, u32 lane, u32 /*path_draws*/, Start /*start*/ = {})
      : keys(launch.philox_keys), stream(launch.first_philox_stream + launch.first_chunk * chunk_lanes + lane) {}

  template <class Visit>
  __device__ __forceinline__ void each_parked(const Visit& /*visit*/) {}
  __device__ __forceinline__ void resume(u32 pairs) {
    block = is_single<Real> ? (pairs + 1) / 2 : pairs;
    has_spare = is_single<Real> && pairs % 2 != 0;
    if (has_spare) words = philox_block(keys, stream, block - 1);
  }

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

}  // namespace lockstep
