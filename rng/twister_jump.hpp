// Seeds MT19937 and reaches any position in its sequence, by polynomial arithmetic over GF(2).
#pragma once

#include <array>

#include "rng/twister.hpp"

namespace lockstep {

// x^J modulo the characteristic polynomial, for a jump of J words. Bit i is the coefficient of x^i.
using JumpPolynomial = std::array<u64, (Mt19937::degree + 63) / 64>;

// For a jump of streams * 2^64 + words.
JumpPolynomial jump_polynomial(u64 words, u64 streams = 0);

// For a jump twice as long.
JumpPolynomial doubled(const JumpPolynomial& jump);

// std::mt19937(seed), advanced by stream * 2^64 + offset words. A seed above 32 bits is init_by_array({low, high}).
TwisterState make_mt19937(u64 seed, u64 stream = 0, u64 offset = 0);

}  // namespace lockstep
