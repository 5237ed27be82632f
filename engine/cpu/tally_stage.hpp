// The stage that adds a tile's sums to a tally. A ladder runs it for every trade, so it takes all eight chunks at once.
#pragma once

#include "engine/cpu/stages.hpp"

namespace lockstep {

// The lane type only keeps apart the copies for each instruction set.
template <class Real>
struct TallyStage {
  using Eight [[gnu::vector_size(8 * sizeof(double))]] = double;
  static_assert(tile_chunks == 8 && chunk_lanes == 32);

  // Leaves in the first the total of each, summed as a chunk's last eight lanes are.
  static LOCKSTEP_INLINE void total_each(Eight (&v)[8]) {
    LOCKSTEP_UNROLL
    for (u64 i = 0; i < 4; ++i) {
      v[i] = __builtin_shufflevector(v[2 * i], v[2 * i + 1], 0, 1, 2, 3, 8, 9, 10, 11) +
             __builtin_shufflevector(v[2 * i], v[2 * i + 1], 4, 5, 6, 7, 12, 13, 14, 15);
    }
    LOCKSTEP_UNROLL
    for (u64 i = 0; i < 2; ++i) {
      v[i] = __builtin_shufflevector(v[2 * i], v[2 * i + 1], 0, 1, 4, 5, 8, 9, 12, 13) +
             __builtin_shufflevector(v[2 * i], v[2 * i + 1], 2, 3, 6, 7, 10, 11, 14, 15);
    }
    v[0] = __builtin_shufflevector(v[0], v[1], 0, 2, 4, 6, 8, 10, 12, 14) +
           __builtin_shufflevector(v[0], v[1], 1, 3, 5, 7, 9, 11, 13, 15);
  }

  static LOCKSTEP_INLINE void sum_chunks(const double* row, u32 chunks, Eight& totals) {
    Eight sums[8];
    LOCKSTEP_UNROLL
    for (u64 chunk = 0; chunk < 8; ++chunk) {
      const auto* parts = reinterpret_cast<const Eight*>(row + (chunk < chunks ? chunk * chunk_lanes : 0));
      sums[chunk] = chunk < chunks ? (parts[0] + parts[2]) + (parts[1] + parts[3]) : Eight{};
    }
    total_each(sums);
    totals = sums[0];
  }

  // Rounded to the last place of four times their total size, terms add without error (Rump, Ogita and Oishi 2008).
  // What that leaves is below 2^-47 of the size.
  static LOCKSTEP_INLINE void split(const Eight& terms, double size, Eight* leading, Eight& misfits) {
    Eight rest = terms;
    LOCKSTEP_UNROLL
    for (u32 i = 0; i < 2; ++i, size *= 0x1p-47) rest -= leading[i] = (rest + 4 * size) - 4 * size;
    misfits = rest == 0 ? misfits : 1;
  }

  static void tally(const double* sums, u64 first_chunk, Tally& tally, u32 lanes) {
    const u32 chunks = lanes / chunk_lanes;
    Eight deviations;
    Eight squares;
    sum_chunks(sums, chunks, deviations);
    sum_chunks(sums + lanes, chunks, squares);
    Eight sizes[8] = {deviations < 0 ? -deviations : deviations, squares};
    total_each(sizes);

    // Chunks are added singly if one sets a record, is not defined, or is too small beside the others.
    Eight parts[8] = {};
    Eight& misfits = parts[4] = squares <= __builtin_bit_cast(double, tally.largest_squares) ? Eight{} : 1;
    split(deviations, sizes[0][0], parts, misfits);
    split(squares, sizes[0][1], parts + 2, misfits);
    total_each(parts);
    if (parts[0][4] != 0) {
      for (u32 i = 0; i < chunks; ++i) tally.add_chunk(first_chunk + i, {deviations[i], squares[i]});
      return;
    }
    LOCKSTEP_UNROLL
    for (u32 i = 0; i < 4; ++i) (i < 2 ? tally.deviations : tally.squares).add(parts[0][i]);
  }
};

}  // namespace lockstep
