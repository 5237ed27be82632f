// Squaring modulo MT19937's characteristic polynomial, and the reference seeding.
#include "rng/twister_jump.hpp"

#include <algorithm>

#include "rng/mt19937_polynomial.hpp"

namespace lockstep {
namespace {

constexpr u32 n = Mt19937::n;
constexpr u32 degree = Mt19937::degree;
using Product = std::array<u64, 2 * std::tuple_size_v<JumpPolynomial> + 1>;

// Squaring over GF(2) puts a zero between each two bits.
u64 spread(u32 bits) {
  u64 x = bits;
  x = (x | x << 16) & 0x0000ffff0000ffff;
  x = (x | x << 8) & 0x00ff00ff00ff00ff;
  x = (x | x << 4) & 0x0f0f0f0f0f0f0f0f;
  x = (x | x << 2) & 0x3333333333333333;
  return (x | x << 1) & 0x5555555555555555;
}

// The characteristic polynomial is sparse and its second term lies far below its first, so 64 bits fold at once.
JumpPolynomial reduced(Product product) {
  constexpr u32 offset = degree % 64;
  for (std::size_t word = std::tuple_size_v<JumpPolynomial>; word-- > 0;) {
    u64* above = &product[word + degree / 64];
    const u64 excess = above[0] >> offset | above[1] << (64 - offset);
    if (excess == 0) continue;
    for (const int exponent : mt19937_polynomial) {
      product[word + exponent / 64] ^= excess << exponent % 64;
      product[word + exponent / 64 + 1] ^= excess >> 1 >> (63 - exponent % 64);
    }
  }
  JumpPolynomial result;
  std::copy_n(product.begin(), result.size(), result.begin());
  result.back() &= (u64{1} << offset) - 1;
  return result;
}

// p^2 x^bit
JumpPolynomial squared(const JumpPolynomial& p, u64 bit) {
  Product product{};
  for (std::size_t i = 0; i < p.size(); ++i) {
    product[2 * i] = spread(static_cast<u32>(p[i])) << bit;
    product[2 * i + 1] = spread(static_cast<u32>(p[i] >> 32)) << bit;
  }
  return reduced(product);
}

TwisterState from_word(u32 seed) {
  TwisterState state{{seed}};
  for (u32 i = 1; i < n; ++i) state.words[i] = 1812433253U * (state.words[i - 1] ^ state.words[i - 1] >> 30) + i;
  return state;
}

TwisterState from_key(const std::array<u32, 2>& key) {
  TwisterState state = from_word(19650218);
  u32* x = state.words;
  u32 i = 1;
  const auto stir = [&](u32 multiplier, u32 addend) {
    x[i] = (x[i] ^ (x[i - 1] ^ x[i - 1] >> 30) * multiplier) + addend;
    if (++i == n) {
      x[0] = x[n - 1];
      i = 1;
    }
  };
  for (u32 k = 0; k < n; ++k) stir(1664525, key[k % 2] + k % 2);
  for (u32 k = 1; k < n; ++k) stir(1566083941, 0U - i);
  x[0] = 0x80000000U;
  return state;
}

}  // namespace

JumpPolynomial jump_polynomial(u64 words, u64 streams) {
  JumpPolynomial power{1};
  for (const u64 half : {streams, words}) {
    for (int bit = 63; bit >= 0; --bit) power = squared(power, half >> bit & 1);
  }
  return power;
}

JumpPolynomial doubled(const JumpPolynomial& jump) { return squared(jump, 0); }

TwisterState make_mt19937(u64 seed, u64 stream, u64 offset) {
  const auto low = static_cast<u32>(seed);
  TwisterState state = seed == low ? from_word(low) : from_key({low, static_cast<u32>(seed >> 32)});
  if (stream == 0 && offset == 0) return state;
  Twister<SoloTeam> twister;
  twister.load(state);
  twister.jump(jump_polynomial(offset, stream).data(), state);
  return state;
}

}  // namespace lockstep
