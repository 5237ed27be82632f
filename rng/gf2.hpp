// Polynomials over GF(2), modulo the characteristic polynomial of a twister.
#pragma once

#include <vector>

#include "numerics/lane.hpp"

namespace lockstep {

// Bit i is the coefficient of x^i.
using Gf2Polynomial = std::vector<u64>;

// Of x[k + n] = x[k + m] ^ twist(x[k], x[k + 1]), where the twist joins the words at `low_bits` and `matrix` is the
// last row of its matrix. Its degree is 32 n - low_bits.
Gf2Polynomial twister_polynomial(u32 n, u32 m, u32 low_bits, u32 matrix);

// The exponents of its terms, in order.
std::vector<u32> terms_of(const Gf2Polynomial& polynomial);

// For a sparse modulus whose second term lies at least 32 below its first, as a twister's does.
class Gf2Modulus {
 public:
  explicit Gf2Modulus(const Gf2Polynomial& modulus);

  // p^2, or p^2 x.
  Gf2Polynomial squared(const Gf2Polynomial& p, bool times_x = false) const;

  // x to the power of high * 2^64 + low.
  Gf2Polynomial power_of_x(u64 low, u64 high = 0) const;

  // Whether x has the order 2^degree - 1, where that number is a prime.
  bool is_primitive() const;

 private:
  std::vector<u32> lower_terms_;
  u32 degree_;
};

}  // namespace lockstep
