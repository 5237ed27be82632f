// Seeds the twisters, and reaches any position in their sequences.
#pragma once

#include "rng/gf2.hpp"
#include "rng/twister.hpp"

namespace lockstep {

// x^J modulo this is the polynomial that Twister::jump takes for J words.
template <class Family>
Gf2Modulus characteristic_polynomial(const Family& family) {
  return Gf2Modulus(twister_polynomial(Family::n, Family::m, Family::low_bits, family.matrix));
}

// The generator needs about as long for this many words as for a jump.
template <class Family>
inline constexpr u64 longest_twister_walk = u64{100} * twister_degree<Family>;

// std::mt19937(seed), advanced by stream * 2^64 + offset words. A seed above 32 bits is init_by_array({low, high}).
TwisterState<Mt19937> make_mt19937(u64 seed, u64 stream = 0, u64 offset = 0);

// Set number `stream`, below Mt2203::sets, seeded by init_by_array({low, high, stream}) and advanced by `offset` words.
TwisterState<Mt2203> make_mt2203(u64 seed, u32 stream = 0, u64 offset = 0);

// The start of a set's first stream, in either family.
template <class Family>
TwisterState<Family> make_twister(u64 seed, [[maybe_unused]] u32 set) {
  if constexpr (Family::sets == 1) {
    return make_mt19937(seed);
  } else {
    return make_mt2203(seed, set);
  }
}

}  // namespace lockstep
