// A short fixed-point sum of three integers, for sums that are too many to be exact. Terms still add in any order.
#pragma once

#include "numerics/lane.hpp"

namespace lockstep {

// The nearest integer to a number below 2^51.
LOCKSTEP_INLINE i64 nearest_integer(double x) {
  return static_cast<i64>(bits_of(x + rounding_shift) - bits_of(rounding_shift));
}

LOCKSTEP_INLINE void add_wrapping(i64& sum, i64 term) {
  sum = static_cast<i64>(static_cast<u64>(sum) + static_cast<u64>(term));
}

// It takes 2^35 terms, rounds each to 2^-48, and clamps it to 2^58. A NaN counts as the lowest term.
struct FixedSum {
  static constexpr u32 digits = 3;

  // Calls add(digit, amount) for each.
  template <class Add>
  static LOCKSTEP_INLINE void split(double x, const Add& add) {
    constexpr double units[digits] = {0x1p8, 0x1p-20, 0x1p-48};
    x = min(max(x, -0x1p58), 0x1p58);
    LOCKSTEP_UNROLL
    for (u32 digit = 0; digit < digits; ++digit) {
      const double scaled = x * (1 / units[digit]);
      add(digit, nearest_integer(scaled));
      x = x - (scaled + rounding_shift - rounding_shift) * units[digit];
    }
  }

  static LOCKSTEP_INLINE double value(const i64* sum, u64 stride = 1) {
    return static_cast<double>(sum[0]) * 0x1p8 +
           (static_cast<double>(sum[stride]) * 0x1p-20 + static_cast<double>(sum[2 * stride]) * 0x1p-48);
  }
};

}  // namespace lockstep
