// Philox4x32-10 (Salmon et al. 2011, "Parallel random numbers: as easy as 1, 2, 3"), with cuRAND's streams and outputs.
#pragma once

#include "rng/box_muller.hpp"

namespace lockstep {

struct PhiloxBlock {
  u32 words[4];

  template <class... Wide>
  static LOCKSTEP_INLINE PhiloxBlock of(Wide... x) {
    return {{static_cast<u32>(x)...}};
  }

  // Two uniforms of 53 bits in (0, 1], as cuRAND makes them for a pair of normals.
  LOCKSTEP_INLINE double for_radius() const { return uniform(words[0], words[1]); }
  LOCKSTEP_INLINE double for_angle() const { return uniform(words[2], words[3]); }

 private:
  static LOCKSTEP_INLINE double uniform(u32 low, u32 high) {
    return fma(static_cast<double>(high >> 11), 0x1p-21, fma(static_cast<double>(low ^ high << 21), 0x1p-53, 0x1p-54));
  }
};

// How many a block gives.
LOCKSTEP_INLINE constexpr u32 philox_normals(bool in_single) { return in_single ? 4 : 2; }

// Word 0 or 1 of a round's key.
LOCKSTEP_INLINE u32 philox_key(u64 seed, u32 round, u32 word) {
  return static_cast<u32>(seed >> 32 * word) + round * (word == 0 ? 0x9e3779b9U : 0xbb67ae85U);
}

// All of them, worked out beforehand. As a kernel's argument, they cost no instruction.
struct PhiloxKeys {
  u32 words[10][2];

  static LOCKSTEP_INLINE PhiloxKeys of(u64 seed) {
    PhiloxKeys keys = {};
    for (u32 i = 0; i < 20; ++i) keys.words[i / 2][i % 2] = philox_key(seed, i / 2, i % 2);
    return keys;
  }
};

LOCKSTEP_INLINE u32 philox_key(const PhiloxKeys& keys, u32 round, u32 word) { return keys.words[round][word]; }

// Turns a counter into its output, given a seed or its keys. Each word sits in the low half of 64 bits, in as many
// lanes as `Real` has at once.
template <class Real, class Seed>
LOCKSTEP_INLINE void philox_rounds(typename Lanes<Real>::Words (&x)[4], const Seed& seed) {
  LOCKSTEP_UNROLL
  for (u32 round = 0; round < 10; ++round) {
    const auto first = Lanes<Real>::wide_product(x[0], 0xd2511f53U);
    const auto second = Lanes<Real>::wide_product(x[2], 0xcd9e8d57U);
    x[0] = second >> 32 ^ x[1] ^ static_cast<u64>(philox_key(seed, round, 0));
    x[1] = second;
    x[2] = first >> 32 ^ x[3] ^ static_cast<u64>(philox_key(seed, round, 1));
    x[3] = first;
  }
}

// Words 4 index to 4 index + 3 of a stream.
template <class Seed>
LOCKSTEP_INLINE PhiloxBlock philox_block(const Seed& seed, u64 stream, u64 index) {
  u64 x[4] = {index, index >> 32, stream, stream >> 32};
  philox_rounds<double>(x, seed);
  return PhiloxBlock::of(x[0], x[1], x[2], x[3]);
}

// The generator that curand_init(seed, stream, offset) gives.
class Philox {
 public:
  LOCKSTEP_INLINE explicit Philox(u64 seed, u64 stream = 0, u64 offset = 0)
      : seed_(seed), stream_(stream), index_(offset / 4), left_(0) {
    for (u32 i = 0; i < offset % 4; ++i) word();
  }

  LOCKSTEP_INLINE u32 word() {
    if (left_ == 0) block_ = philox_block(seed_, stream_, index_++);
    left_ = (left_ + 3) % 4;
    const u32 next = block_.words[0];
    block_ = {{block_.words[1], block_.words[2], block_.words[3], 0}};
    return next;
  }

  // In (0, 1].
  LOCKSTEP_INLINE double uniform() { return fma(static_cast<double>(word()), 0x1p-32, 0x1p-32); }

  // A pair takes four words.
  friend LOCKSTEP_INLINE Pair<double> normal_pair(Philox& generator) {
    const PhiloxBlock block = {{generator.word(), generator.word(), generator.word(), generator.word()}};
    return box_muller(block.for_radius(), block.for_angle());
  }

 private:
  u64 seed_, stream_, index_;
  u32 left_;  // of the block's words
  PhiloxBlock block_ = {};
};

}  // namespace lockstep
