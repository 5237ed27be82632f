// The operations of a script that take more than one instruction. Most are undefined for some arguments.
#pragma once

#include "engine/program/expr.hpp"

namespace lockstep {

// A value, and the condition on which it is one.
struct Partial {
  Expr value, defined;
};

// Its steps are those of a comparison, so that Greeks smooth them like any other.
inline Expr round_down(Expr x) { return round(x) - (x < round(x)); }

inline Partial quotient(Expr a, Expr b) { return {a / b, !equal(b, 0)}; }
inline Partial square_root(Expr x) { return {sqrt(x), x >= 0}; }

inline Partial logarithm(Expr x) {
  const Expr value = log(x);
  return {value, value > -infinity()};
}

inline Partial power(Expr base, Expr exponent) {
  const auto is_whole = [](Expr x) { return equal(round(x), x); };
  const Expr size = abs(exponent);
  if (size.number().value_or(infinity()) <= 64 && is_whole(size).number() == 1) {
    // By squaring, so that small whole powers are exact.
    Expr product = 1;
    for (auto bits = static_cast<u32>(size.number().value_or(0)); bits != 0; bits /= 2, base *= base) {
      if (bits % 2 == 1) product = product.is(1) ? base : product * base;
    }
    return exponent.number() < 0 ? quotient(1, product) : Partial{product, 1};
  }
  const Expr magnitude = select(exponent, exp(exponent * log(abs(base))), 1);
  return {select(!is_whole(size * 0.5) && base < 0, -magnitude, magnitude),
          select(base < 0, is_whole(size), exponent >= 0 || base > 0)};
}

}  // namespace lockstep
