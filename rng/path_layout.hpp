// Which draws a path takes. This is the address of a path: it is the same on every backend and in every release.
#pragma once

#include "numerics/lane.hpp"

namespace lockstep {

// With a generator of many streams, this many consecutive paths of `draws` normals each share one stream, so that
// the cost of reaching a stream is spread over at least 33 draws. Box-Muller pairs run across them.
LOCKSTEP_INLINE constexpr u32 paths_per_stream(u64 draws) {
  u32 paths = 64;
  for (u64 room = 1; room < draws && paths > 1; room *= 2) paths /= 2;
  return paths;
}

// In single precision Philox makes a uniform of each word, and so two pairs of a block where it makes one in double.

// With a twister, one stream serves tiles of 256 paths in turn: draw j of path p is normal number
// (p / 256 * draws + j) * 256 + p % 256.
inline constexpr u32 twister_tile = 256;

// With the 256 twisters of mt2203, tile t is tile t / 256 of stream t % 256, laid out in the same way.
//
// With Sobol's points and R replicates, address q is point q / R of replicate q % R. Draw k of the bridge's rank r is
// dimension r * (the draws of a step) + k.
//
// Antithetic paths 2 q and 2 q + 1 take the draws of address q, and their negatives.

// Paths that are not priced take Philox's streams from these on, whatever the job's generator.
inline constexpr u64 first_particle_stream = u64{3} << 61;  // of a leverage function, always with the seed 0
inline constexpr u64 first_pilot_stream = u64{4} << 61;
inline constexpr u64 first_training_stream = u64{5} << 61;
inline constexpr u64 first_exposure_training_stream = u64{11} << 60;
inline constexpr u64 first_outer_stream = u64{6} << 61;  // of an upper bound
inline constexpr u64 first_nested_stream = u64{7} << 61;

}  // namespace lockstep
