// How training paths are stored, and the order in which a regression's products are summed. Every backend follows this.
//
// A tile has 128 antithetic pairs, the first paths and then the second. Its trace holds a row of 256 values for each
// date and feature. For each basis function i and each j from i on, where the last j is the target, lane l sums the
// products of paths l, l + 32, ... in order, and the lanes are summed as a chunk is. Tiles then add as integers.
#pragma once

#include "engine/plan/tally.hpp"

namespace lockstep {

inline constexpr u32 tile_pairs = tile_lanes / 2;

// The states of the step back that last from one date to the next. The features of both dates follow them.
inline constexpr u32 lasting_states = 1;

inline constexpr u32 largest_basis = 22;  // whose rows, with the target's, fit a GPU block's shared memory

LOCKSTEP_INLINE constexpr u32 product_count(u32 basis_size) { return basis_size * (basis_size + 3) / 2; }

// Of the product of rows i and j, where j is at least i.
LOCKSTEP_INLINE constexpr u32 product_place(u32 basis_size, u32 i, u32 j) {
  return i * (2 * basis_size + 1 - i) / 2 + j;
}

// The argument of a step back.
struct StepBack {
  static constexpr u32 most_numbers = 256;

  u32 later = 0, earlier = 0;  // the dates whose features it reads
  u32 dates = 0;
  bool is_pilot = false;  // it takes only the first of the tiles

  // A pilot only sets weights, so a quarter of the paths will do, if that is 16,384 or more.
  LOCKSTEP_INLINE u64 tiles_of(u64 all) const { return is_pilot && all >= 256 ? all / 4 : all; }

  double numbers[most_numbers] = {};  // its code's constants, then its columns
};

// factors(offset) gives the two values of the path that far from the lane's first.
template <class Real, class Factors>
LOCKSTEP_INLINE Real lane_product(const Factors& factors) {
  Real sum = 0.0;
  LOCKSTEP_UNROLL
  for (u32 offset = 0; offset < tile_lanes; offset += chunk_lanes) {
    const Pair<Real> pair = factors(offset);
    sum = fma(pair.first, pair.second, sum);
  }
  return sum;
}

}  // namespace lockstep
