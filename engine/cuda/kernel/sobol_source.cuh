// Sobol's points as a source of normals. They come one at a time, through a bridge for each of a step's draws.
#pragma once

#include "engine/cuda/kernel/sources.cuh"

namespace lockstep {

// The direction numbers of a long path do not fit the first-level cache. So the loads for each word are issued a whole
// normal ahead, and the dimension that they need is loaded one more ahead.
template <class Shape>
struct SobolSource {
  using Real = typename Shape::Real;

  const Launch& launch;
  const SobolScramble* scrambles;
  u32 replicate, index;

  u32 position = 0;  // in Launch::dimensions
  u32 dimension = 0, later_dimension = 0;
  u32 parts[Shape::index_bytes] = {};
  SobolScramble scramble = {};

  __device__ SobolSource(const Launch& given, u32 lane, u32 path_draws, Start /*start*/ = {}) : launch(given) {
    const u64 chunk = launch.first_chunk + lane / chunk_lanes;
    replicate = launch.chunking.replicate(chunk);
    index = static_cast<u32>(launch.chunking.first_lane(chunk)) + lane % chunk_lanes;
    scrambles = launch.scrambles + replicate * ::min(path_draws, sobol_dimensions);
    seek(0);
  }

  __device__ __forceinline__ void seek(u32 draws) {
    position = draws;
    later_dimension = __ldg(launch.dimensions + position);
    fetch();
  }

  __device__ __forceinline__ Real normal() {
    u32 point = 0;
    LOCKSTEP_UNROLL
    for (u32 k = 0; k < Shape::index_bytes; ++k) point ^= parts[k];
    const u32 word = Shape::padded && dimension >= sobol_dimensions
                         ? sobol_padding(launch.seed, replicate, index, dimension)
                         : scramble(point);
    fetch();
    return sobol_normal<Real>(static_cast<Element<Real>>(static_cast<int>(word)));
  }

 private:
  __device__ __forceinline__ void fetch() {
    dimension = later_dimension;
    later_dimension = __ldg(launch.dimensions + ++position);
    const u32 tabled = Shape::padded ? ::min(dimension, sobol_dimensions - 1) : dimension;
    LOCKSTEP_UNROLL
    for (u32 k = 0; k < Shape::index_bytes; ++k) parts[k] = __ldg(&launch.directions[tabled].part(k, index));
    const uint2 key = __ldg(reinterpret_cast<const uint2*>(scrambles + tabled));
    scramble = {key.x, key.y};
  }
};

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

  template <class Visit>
  __device__ __forceinline__ void each_parked(const Visit& visit) {
    LOCKSTEP_UNROLL_BY(4)
    for (u32 i = 0; i < Shape::bridge_slots * Shape::step_draws; ++i) visit(stacks[i]);
  }
  __device__ __forceinline__ void resume(u32 steps, u32 step_draws) {
    step += steps;
    source.seek(step->first_split * step_draws);
  }

  __device__ __forceinline__ Real next() {
    const auto normal = [&](u32 /*rank*/) { return source.normal(); };
    const auto z = bridge_normal<Real>(*step, source.launch.bridge_splits, stacks + draw, Shape::step_draws, normal);
    if (Shape::step_draws == 1 || ++draw == Shape::step_draws) {
      draw = 0;
      ++step;
    }
    return z;
  }
};

}  // namespace lockstep
