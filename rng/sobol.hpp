// Scrambled Sobol points. The scramble and the padding are part of a path's address, so they never change.
#pragma once

#include "numerics/normal.hpp"
#include "rng/philox.hpp"
#include "rng/uniform.hpp"

namespace lockstep {

// Joe and Kuo's direction numbers go this far. Later dimensions are pseudo-random.
inline constexpr u32 sobol_dimensions = 3667;

LOCKSTEP_INLINE u32 reverse_bits(u32 x) {
#if defined(__CUDA_ARCH__)
  return __brev(x);
#else
  x = (x & 0x55555555U) << 1 | (x >> 1 & 0x55555555U);
  x = (x & 0x33333333U) << 2 | (x >> 2 & 0x33333333U);
  x = (x & 0x0f0f0f0fU) << 4 | (x >> 4 & 0x0f0f0f0fU);
  return __builtin_bswap32(x);
#endif
}

// One dimension, as the sums of its direction numbers for each byte of an index. Their bits are reversed.
struct SobolDirections {
  u32 sums[4][256];

  LOCKSTEP_INLINE const u32& part(u32 byte, u32 index) const { return sums[byte][index >> 8 * byte & 255]; }

  // Point `index`, in natural order and not in Gray's.
  LOCKSTEP_INLINE u32 reversed_point(u32 index) const {
    return part(0, index) ^ part(1, index) ^ part(2, index) ^ part(3, index);
  }
};

// Owen's nested scramble, by a hash: whether a digit flips depends on the key and on the digits above it alone. In a
// reversed point those are the bits below it, which is just how sums and products carry.
struct alignas(8) SobolScramble {
  u32 addend, multiplier;

  static LOCKSTEP_INLINE SobolScramble of(u64 seed, u32 replicate, u32 dimension) {
    const PhiloxBlock key = philox_block(seed, (u64{1} << 62) + replicate, dimension);
    return {key.words[0], key.words[1] | 1};
  }

  LOCKSTEP_INLINE u32 operator()(u32 reversed) const {
    u32 x = reversed;
    x ^= x * 0x3d20adeaU;
    x = (x + addend) * multiplier;
    x ^= x * 0x05526c56U;
    x ^= x * 0x53a22864U;
    return reverse_bits(x);
  }
};

// The word of a dimension past the table.
LOCKSTEP_INLINE u32 sobol_padding(u64 seed, u32 replicate, u32 index, u32 dimension) {
  return philox_block(seed, (u64{1} << 61) + (u64{replicate} << 32) + index, dimension).words[0];
}

// Turns words, given as signed numbers, into the quantiles of their centred uniforms. The sign keeps the upper tail as
// fine as the lower in single precision. Several at once share their coefficients and their one branch.
template <class Real, u32 count>
LOCKSTEP_INLINE void to_sobol_normals(Real (&words)[count]) {
  QuantileArguments<Real> arguments[count];
  Real lower[count];
  bool has_tail = false;
  LOCKSTEP_UNROLL
  for (u32 i = 0; i < count; ++i) {
    arguments[i] = QuantileArguments<Real>::of_lower(abs(fma(words[i], 0x1p-31, 0x1p-32)));
    lower[i] = arguments[i].central();
    has_tail |= arguments[i].may_be_in_tail();
  }
  if (has_tail) {
    LOCKSTEP_UNROLL
    for (u32 i = 0; i < count; ++i) lower[i] = arguments[i].with_tails(lower[i]);
  }
  LOCKSTEP_UNROLL
  for (u32 i = 0; i < count; ++i) words[i] = times_sign_of(lower[i], words[i]);
}

template <class Real>
LOCKSTEP_INLINE Real sobol_normal(Real signed_word) {
  Real one[] = {signed_word};
  to_sobol_normals(one);
  return one[0];
}

}  // namespace lockstep
