// Squaring and reduction.
#include "rng/gf2.hpp"

#include <bit>

namespace lockstep {
namespace {

// Squaring puts a zero between each two bits.
u64 spread(u32 bits) {
  u64 x = bits;
  x = (x | x << 16) & 0x0000ffff0000ffff;
  x = (x | x << 8) & 0x00ff00ff00ff00ff;
  x = (x | x << 4) & 0x0f0f0f0f0f0f0f0f;
  x = (x | x << 2) & 0x3333333333333333;
  return (x | x << 1) & 0x5555555555555555;
}

// Adds word * x^shift.
void add(Gf2Polynomial& p, u64 word, std::size_t shift) {
  p[shift / 64] ^= word << shift % 64;
  p[shift / 64 + 1] ^= word >> 1 >> (63 - shift % 64);
}

}  // namespace

// Matsumoto and Nishimura (1998) give it as a sum over the matrix's bits, which this takes by Horner's rule.
Gf2Polynomial twister_polynomial(u32 n, u32 m, u32 low_bits, u32 matrix) {
  Gf2Polynomial p = {1};
  for (u32 bit = 0; bit < 32; ++bit) {
    const u32 less = bit < low_bits ? 1 : 0;
    Gf2Polynomial product(p.size() + n / 64 + 2);
    for (std::size_t i = 0; i < p.size(); ++i) {
      for (const u32 exponent : {n - less, m - less}) add(product, p[i], 64 * i + exponent);
    }
    product[0] ^= matrix >> bit & 1;
    while (product.back() == 0) product.pop_back();
    p = std::move(product);
  }
  return p;
}

std::vector<u32> terms_of(const Gf2Polynomial& polynomial) {
  std::vector<u32> terms;
  for (u32 i = 0; i < polynomial.size(); ++i) {
    for (u64 word = polynomial[i]; word != 0; word &= word - 1) terms.push_back(64 * i + std::countr_zero(word));
  }
  return terms;
}

Gf2Modulus::Gf2Modulus(const Gf2Polynomial& modulus) : lower_terms_(terms_of(modulus)), degree_(lower_terms_.back()) {
  lower_terms_.pop_back();
}

Gf2Polynomial Gf2Modulus::squared(const Gf2Polynomial& p, bool times_x) const {
  const std::size_t words = degree_ / 64 + 1;
  Gf2Polynomial product(2 * words + 2);
  for (std::size_t i = 0; i < p.size(); ++i) {
    product[2 * i] = spread(static_cast<u32>(p[i])) << int{times_x};
    product[2 * i + 1] = spread(static_cast<u32>(p[i] >> 32)) << int{times_x};
  }
  // Only the few terms near the top reach back into the word of the quotient that is being found.
  auto near = lower_terms_.end();
  while (near != lower_terms_.begin() && near[-1] + 64 > degree_) --near;
  for (std::size_t word = words; word-- > 0;) {
    const u64* above = &product[word + degree_ / 64];
    const u64 excess = above[0] >> degree_ % 64 | above[1] << 1 << (63 - degree_ % 64);
    if (excess == 0) continue;
    u64 quotient = excess;
    for (auto term = near; term != lower_terms_.end(); ++term) quotient ^= excess >> (degree_ - *term);
    for (const u32 exponent : lower_terms_) add(product, quotient, 64 * word + exponent);
  }
  product.resize(words);
  product.back() &= (u64{1} << degree_ % 64) - 1;
  return product;
}

Gf2Polynomial Gf2Modulus::power_of_x(u64 low, u64 high) const {
  Gf2Polynomial power = squared({1});
  for (int bit = high != 0 ? 127 : static_cast<int>(std::bit_width(low)) - 1; bit >= 0; --bit) {
    power = squared(power, ((bit >= 64 ? high : low) >> bit % 64 & 1) != 0);
  }
  return power;
}

// If x^(2^p) = x, every factor has the degree 1 or p.
bool Gf2Modulus::is_primitive() const {
  if (lower_terms_.front() != 0 || lower_terms_.size() % 2 != 0) return false;
  const Gf2Polynomial x = power_of_x(1);
  Gf2Polynomial power = x;
  for (u32 i = 0; i < degree_; ++i) power = squared(power);
  return power == x;
}

}  // namespace lockstep
