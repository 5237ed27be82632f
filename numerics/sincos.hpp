// Sine and cosine of an angle in turns: whole quarter turns come off exactly, and polynomials do the rest.
#pragma once

#include "numerics/polynomial.hpp"

namespace lockstep {

template <class Real>
struct SinCos {
  Real sin, cos;
};

// For |turns| < 2^46, where it has the bits of sincos_turns.
template <class Real>
LOCKSTEP_INLINE SinCos<Real> sincos_turns_moderate(Real turns) {
  const Coefficients& c = coefficients();
  const Real key = fma(turns, 4.0, rounding_shift);
  const Real rest = fma(turns, 4.0, rounding_shift - key);
  const Real square = rest * rest;
  const Real sine = rest * horner(c.sine, square);
  const Real cosine = fma(horner(c.cosine, square), square, 1.0);
  const auto odd = is_odd(key);
  return {flip_sign(select(odd, cosine, sine), key), flip_sign(select(odd, flip_sign(sine, 0x2p-1074), cosine), key)};
}

// Of 2 pi `turns`, for every number; within 2 ulp. Infinities give NaN.
template <class Real>
LOCKSTEP_INLINE SinCos<Real> sincos_turns(Real turns) {
  const Real shift = select(turns < 0.0, -0x1p52, 0x1p52);
  const Real whole = select(abs(turns) < 0x1p52, (turns + shift) - shift, turns);
  return sincos_turns_moderate(turns - whole);
}

}  // namespace lockstep
