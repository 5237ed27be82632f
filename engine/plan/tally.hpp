// The order in which path values are summed, and the exact totals that result. Every backend follows this.
//
// A sample is a path or an antithetic pair. A lane is one stream's samples, summed in order. A chunk is 32 lanes,
// summed as a tree: lane i takes lane i + 16, then i + 8, and so on. Chunks add exactly, so they may be run anywhere
// and in any order.
#pragma once

#include "numerics/exact_sum.hpp"
#include "numerics/fixed_sum.hpp"
#include "rng/path_layout.hpp"

namespace lockstep {

inline constexpr u32 chunk_lanes = 32;

// Work is handed out in tiles.
inline constexpr u32 tile_lanes = twister_tile;
inline constexpr u32 tile_chunks = tile_lanes / chunk_lanes;

// Of a path: see engine/plan/segments.hpp.
inline constexpr u32 most_segments = 16;

// Which samples the chunks hold. Tiles take the replicates in turn, so that all of a chunk is in one.
struct Chunking {
  u64 samples;  // in each replicate
  u32 replicates;
  u32 lane_samples;

  LOCKSTEP_INLINE u32 replicate(u64 chunk) const {
    return replicates == 1 ? 0 : static_cast<u32>(chunk / tile_chunks % replicates);
  }

  // Within its replicate.
  LOCKSTEP_INLINE u64 first_lane(u64 chunk) const {
    return (replicates == 1 ? chunk : chunk / tile_chunks / replicates * tile_chunks + chunk % tile_chunks) *
           chunk_lanes;
  }

  // How many samples are wanted from the start of the chunk on, in order of lane, up to `most`.
  LOCKSTEP_INLINE u32 wanted(u64 chunk, u32 most) const {
    const u64 first = first_lane(chunk) * lane_samples;
    return first + most <= samples ? most : static_cast<u32>(first < samples ? samples - first : 0);
  }

  // Of all replicates, for the first `count` samples of each.
  LOCKSTEP_INLINE u64 tiles(u64 count) const { return ((count - 1) / (tile_lanes * lane_samples) + 1) * replicates; }
};

// The sample of an antithetic pair.
template <class Real>
LOCKSTEP_INLINE Real pair_mean(Real a, Real b) {
  return (a + b) * 0.5;
}

// Of deviations from path 0's value, so that the variance survives cancellation and is exactly 0 for a constant.
template <class Real>
struct Sums {
  Real deviations = 0.0;
  Real squares = 0.0;

  LOCKSTEP_INLINE void add(Real deviation) {
    deviations = deviations + deviation;
    squares = fma(deviation, deviation, squares);
  }
};

// Whether a chunk's sums are numbers, and small enough that no total of them can overflow.
LOCKSTEP_INLINE bool is_defined(const Sums<double>& chunk) { return chunk.squares <= 1e280; }

// For the errors of figures that join several runs, a trade may also keep a FixedSum of deviations for each lane of a
// chunk. These counters run by digit, then lane.
inline constexpr u32 bin_counters = FixedSum::digits * chunk_lanes;

struct Tally {
  ExactSum deviations;
  ExactSum squares;
  u64 paid = 0;             // samples whose value is not 0
  u64 largest_squares = 0;  // of one chunk; a double's bits, which have its order
  u64 undefined_chunk = 0;  // 1 + the last chunk that was not defined, or 0

  // A batch that could not be run says so in its first tally. That adds up over threads and ranks like the rest.
  static constexpr u64 no_chunk = u64{1} << 62;
  LOCKSTEP_INLINE void mark_out_of_memory() { undefined_chunk = no_chunk; }
  LOCKSTEP_INLINE bool is_out_of_memory() const { return undefined_chunk == no_chunk; }

  LOCKSTEP_INLINE void add_chunk(u64 chunk, const Sums<double>& sums) {
    if (is_defined(sums)) {
      deviations.add(sums.deviations);
      squares.add(sums.squares);
      if (bits_of(sums.squares) > largest_squares) largest_squares = bits_of(sums.squares);
    } else if (chunk >= undefined_chunk) {
      undefined_chunk = chunk + 1;
    }
  }

  LOCKSTEP_INLINE void add(const Tally& other) {
    deviations.add(other.deviations);
    squares.add(other.squares);
    paid += other.paid;
    if (other.largest_squares > largest_squares) largest_squares = other.largest_squares;
    if (other.undefined_chunk > undefined_chunk) undefined_chunk = other.undefined_chunk;
  }
};

}  // namespace lockstep
