// Where a netting set's numbers are while its paths are valued, and how they are summed. Every backend follows this.
//
// A *panel* has a row of 256 values, one for each lane of a tile, for everything that is kept of a path. A tile of
// antithetic pairs has two panels. The trades are dealt into *parts*. Each part adds its trades' values to rows of its
// own, in order, and the parts are then added in order.
#pragma once

#include "engine/plan/regression.hpp"

namespace lockstep {

// One run of a code on a panel. The code reads rows as its draws, and has no columns.
struct PanelCall {
  // What becomes of its outputs.
  enum class Kind : u32 {
    post,     // each is added to a row
    bin,      // each is added to path_bins sums
    regress,  // the products of all pairs are summed: see engine/plan/regression.hpp
  };

  Kind kind;
  u32 code;
  u32 first_number;  // of its constants
  u32 first_input;   // among the program's rows
  u32 first_target;  // likewise for `post`, and otherwise among the sums
};

inline constexpr u32 most_parts = 16;

// A mean's error comes from its sums over so many batches of paths.
inline constexpr u32 path_bins = 64;
inline constexpr u32 binned_words = path_bins * FixedSum::digits;

// The first sum counts the chunks that could not be binned.
inline constexpr u32 undefined_word = 0;

LOCKSTEP_INLINE u32 first_binned_word(u32 mean) { return undefined_word + 1 + mean * binned_words; }

LOCKSTEP_INLINE u32 bin_of(u64 chunk, const Chunking& chunking) {
  return (chunking.replicates > 1 ? chunking.replicate(chunk) : static_cast<u32>(chunk)) % path_bins;
}

// Calls add(word, amount) for a chunk's sum.
template <class Add>
LOCKSTEP_INLINE void add_to_bin(double sum, u32 first_word, u32 bin, const Add& add) {
  if (abs(sum) < 0x1p58) {
    FixedSum::split(sum, [&](u32 digit, i64 amount) { add(first_word + bin * FixedSum::digits + digit, amount); });
  } else {
    add(undefined_word, 1);
  }
}

// The rows, in order.
struct PanelLayout {
  u32 recorded = 0;  // what the paths' events output
  u32 accounts = 0;  // the set's values, and then as many weights: what a unit more in each would add to the CVA
  u32 counted = 0;   // whose quantiles are wanted
  u32 parts = 1;
  u32 part_rows = 0;  // each part's accounts, or the outputs of its regression

  LOCKSTEP_INLINE u32 first_account() const { return recorded; }
  LOCKSTEP_INLINE u32 first_weight() const { return recorded + accounts; }
  LOCKSTEP_INLINE u32 first_counted() const { return recorded + 2 * accounts; }
  LOCKSTEP_INLINE u32 first_of_part(u32 part) const { return first_counted() + counted + part * part_rows; }
  LOCKSTEP_INLINE u32 rows() const { return first_of_part(parts); }
};

}  // namespace lockstep
