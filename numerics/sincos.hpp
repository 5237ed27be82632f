// Sine and cosine of an angle in turns: whole quarter turns come off exactly, and polynomials do the rest.
#pragma once

#include "numerics/polynomial.hpp"

namespace lockstep {

template <class Real>
struct SinCos {
  Real sin, cos;
};

// The low two bits of `key` count quarter turns, and `rest` is at most an eighth of a turn.
template <class Real>
struct Angle {
  Real key, rest;
};

// For |turns| < 2^19.
template <class Real>
LOCKSTEP_INLINE Angle<Real> angle_of(Real turns) {
  constexpr double shift = Format<Real>::rounding_shift / 4;
  const Real key = turns + shift;
  return {key, turns + (shift - key)};
}

// `radius` times the sine and the cosine.
template <class Real>
LOCKSTEP_INLINE SinCos<Real> polar(Real radius, Angle<Real> angle) {
  const auto& c = coefficients<Real>();
  const Real square = angle.rest * angle.rest;
  const Real sine = angle.rest * horner(c.sine, square);
  const Real cosine = fma(horner(c.cosine, square), square, 1.0);
  const Real minus_sine = flip_sign(sine, Real(Format<Real>::rounding_shift + 2));
  const Real signed_radius = flip_sign(radius, angle.key);
  const auto odd = is_odd(angle.key);
  return {signed_radius * select(odd, cosine, sine), signed_radius * select(odd, minus_sine, cosine)};
}

// Of 2 pi `turns`, for every number; within 2 ulp. Infinities give NaN.
template <class Real>
LOCKSTEP_INLINE SinCos<Real> sincos_turns(Real turns) {
  return polar<Real>(1.0, angle_of(turns - nearest_whole(turns)));
}

}  // namespace lockstep
