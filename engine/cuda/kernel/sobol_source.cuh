// Sobol's points as a source of normals. They come one at a time, through a bridge for each of a step's draws.
#pragma once

#include "engine/cuda/kernel/sources.cuh"

namespace lockstep {

template <class Shape>
struct SobolSource {
  const Launch& launch;
  const SobolScramble* scrambles;
  const u32* parts[Shape::index_bytes];  // of its point, in the first dimension
  u32 replicate, index;

  __device__ SobolSource(const Launch& given, u32 lane, u32 path_draws, Start /*start*/ = {}) : launch(given) {
    const u64 chunk = launch.first_chunk + lane / chunk_lanes;
    replicate = launch.chunking.replicate(chunk);
    index = static_cast<u32>(launch.chunking.first_lane(chunk)) + lane % chunk_lanes;
    scrambles = kept_whole(launch.scrambles + replicate * ::min(path_draws, sobol_dimensions));
    LOCKSTEP_UNROLL
    for (u32 k = 0; k < Shape::index_bytes; ++k) parts[k] = kept_whole(&launch.directions->part(k, index));
  }

  __device__ __forceinline__ u32 word(u32 dimension) const {
    if (Shape::padded && dimension >= sobol_dimensions) return sobol_padding(launch.seed, replicate, index, dimension);
    u32 point = 0;
    LOCKSTEP_UNROLL
    for (const u32* part : parts) point ^= __ldg(part + u64{dimension} * (sizeof(SobolDirections) / sizeof(u32)));
    const uint2 key = __ldg(reinterpret_cast<const uint2*>(scrambles + dimension));
    return SobolScramble{key.x, key.y}(point);
  }

 private:
  // Or the compiler would build it again from its terms for each load.
  template <class T>
  static __device__ __forceinline__ const T* kept_whole(const T* pointer) {
    asm("" : "+l"(pointer));
    return pointer;
  }
};

// Each of a step's draws has a bridge. About four quantiles are worked out side by side: those of several splits if a
// step has few draws, and otherwise those of some of one split's draws.
template <class Shape>
struct Normals<SobolSource<Shape>> {
  using Real = typename Shape::Real;
  static constexpr u32 draws = Shape::step_draws;
  static constexpr u32 group = Shape::one_step || draws > 2 ? 1 : bridge_group / draws;
  static constexpr u32 rounds = divide_up(draws, 5), round_draws = divide_up(draws, rounds);
  static constexpr u32 lead = Shape::bridge_slots - bridge_group;

  SobolSource<Shape> source;
  Real* slots;  // apart from this struct, so that only they go to local memory
  u32 step = 0, draw = 0;
  u32 made = 0;  // splits

  template <u32 run_draws>
  __device__ __forceinline__ bool is_aligned() const {
    return step % (run_draws / draws) == 0;
  }

  template <u32 run_draws>
  __device__ __forceinline__ void start_run() {
    draw = 0;
    LOCKSTEP_UNROLL_BY(1)
    for (const u32 due = splits_due(step + run_draws / draws); made < due; made += group) split_group();
  }

  template <class Visit>
  __device__ __forceinline__ void each_parked(const Visit& visit) {
    LOCKSTEP_UNROLL_BY(4)
    for (u32 i = 0; i < Shape::bridge_slots * draws; ++i) visit(slots[i]);
  }

  __device__ __forceinline__ void resume(u32 steps, u32 /*step_draws*/) {
    step = steps;
    made = divide_up(splits_due(steps), group) * group;
  }

  __device__ __forceinline__ Real next() {
    const Real z = slots[__ldg(&source.launch.bridge_splits[step].step_slot) * draws + draw];
    if (++draw == draws) {
      draw = 0;
      ++step;
    }
    return z;
  }

 private:
  __device__ __forceinline__ u32 splits_due(u32 steps) const { return ::min(steps + lead, source.launch.steps); }

  __device__ __forceinline__ void split_group() {
    const BridgeSplit* const next_splits = source.launch.bridge_splits + made;
    uint4 places[group];  // each split's rank and slots
    LOCKSTEP_UNROLL
    for (u32 k = 0; k < group; ++k) places[k] = __ldg(reinterpret_cast<const uint4*>(&next_splits[k].rank));
    LOCKSTEP_UNROLL_BY(1)
    for (u32 first = 0; first < draws; first += round_draws) {
      Real fresh[group * round_draws];
      LOCKSTEP_UNROLL
      for (u32 i = 0; i < group * round_draws; ++i) {
        const u32 dimension = places[i / round_draws].x * draws + ::min(first + i % round_draws, draws - 1);
        fresh[i] = static_cast<Element<Real>>(static_cast<int>(source.word(dimension)));
      }
      to_sobol_normals(fresh);
      LOCKSTEP_UNROLL
      for (u32 k = 0; k < group; ++k) {
        const double2 roots = __ldg(reinterpret_cast<const double2*>(next_splits + k));
        const BridgeSplit split = {roots.x, roots.y, places[k].x, places[k].y, places[k].z};
        LOCKSTEP_UNROLL
        for (u32 i = 0; i < round_draws; ++i) {
          if (draws % round_draws == 0 || first + i < draws)
            split_stretch(split, fresh[k * round_draws + i], slots + first + i, draws);
        }
      }
    }
  }
};

}  // namespace lockstep
