// A sum of doubles held as one long fixed-point integer, so that terms add without error and in any order.
#pragma once

#include "numerics/lane.hpp"

namespace lockstep {

struct ExactSum {
  // A 64-bit limb of 27-bit digits takes 2^36 terms before it could overflow, so adding never has to carry.
  static constexpr int digit_bits = 27;
  static constexpr int limb_count = 78;

  // A double's bits fall into three neighbouring limbs.
  struct Term {
    int first_limb;
    i64 digits[3];
  };

  i64 limbs[limb_count] = {};  // limb i counts units of 2^(27 i - 1074)

  // For a finite x.
  static LOCKSTEP_INLINE Term term(double x) {
    constexpr u64 digit = (u64{1} << digit_bits) - 1;
    const u32 biased = high_word(x) >> 20 & 0x7ff;
    const u64 mantissa = u64{(high_word(x) & 0xfffff) | (biased != 0 ? 0x100000U : 0U)} << 32 | low_word(x);
    const u32 position = biased != 0 ? biased - 1 : 0;
    const u32 shift = position % digit_bits;
    const u64 upper = mantissa >> (digit_bits - shift);
    const i64 sign = high_word(x) >> 31 != 0 ? -1 : 1;
    return {static_cast<int>(position / digit_bits),
            {sign * static_cast<i64>(mantissa << shift & digit), sign * static_cast<i64>(upper & digit),
             sign * static_cast<i64>(upper >> digit_bits)}};
  }

  LOCKSTEP_INLINE void add(double x) {
    const Term parts = term(x);
    for (int i = 0; i < 3; ++i) limbs[parts.first_limb + i] += parts.digits[i];
  }

  LOCKSTEP_INLINE void add(const ExactSum& other) {
    for (int i = 0; i < limb_count; ++i) limbs[i] += other.limbs[i];
  }
};

// The sum, correctly rounded.
double rounded(const ExactSum& sum);

// Two doubles that soak up a run of terms in registers. What they cannot hold exactly is handed back.
struct Expansion {
  double high = 0, low = 0;

  // Returns the part of x that is left over; it is nearly always 0.
  LOCKSTEP_INLINE double add(double x) { return two_sum(low, two_sum(high, x)); }

 private:
  // Knuth's error-free sum: adds x to `total` and returns the rounding error.
  static LOCKSTEP_INLINE double two_sum(double& total, double x) {
    const double before = total;
    total = before + x;
    const double taken = total - before;
    return (before - (total - taken)) + (x - taken);
  }
};

}  // namespace lockstep
