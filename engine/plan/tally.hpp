// The order in which path values are summed, and the exact totals that result. Every backend follows this.
//
// A lane is one stream's paths, summed in order. A chunk is 32 lanes, summed as a tree: lane i takes lane i + 16,
// then i + 8, and so on. Chunks add exactly, so they may be run anywhere and in any order.
#pragma once

#include "numerics/exact_sum.hpp"
#include "rng/path_layout.hpp"

namespace lockstep {

inline constexpr u32 chunk_lanes = 32;

// Work is handed out in tiles.
inline constexpr u32 tile_lanes = twister_tile;
inline constexpr u32 tile_chunks = tile_lanes / chunk_lanes;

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

struct Tally {
  ExactSum deviations;
  ExactSum squares;
  u64 paid = 0;             // paths whose value is not 0
  u64 undefined_chunk = 0;  // 1 + the last chunk that was not defined, or 0

  LOCKSTEP_INLINE void add_chunk(u64 chunk, const Sums<double>& sums) {
    if (is_defined(sums)) {
      deviations.add(sums.deviations);
      squares.add(sums.squares);
    } else if (chunk >= undefined_chunk) {
      undefined_chunk = chunk + 1;
    }
  }

  LOCKSTEP_INLINE void add(const Tally& other) {
    deviations.add(other.deviations);
    squares.add(other.squares);
    paid += other.paid;
    if (other.undefined_chunk > undefined_chunk) undefined_chunk = other.undefined_chunk;
  }
};

}  // namespace lockstep
