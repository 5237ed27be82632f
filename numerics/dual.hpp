// The forward-mode lane: a value and its derivative in one direction, over any lane of doubles.
#pragma once

#include "numerics/exp.hpp"
#include "numerics/inverse_root.hpp"
#include "numerics/log.hpp"

namespace lockstep {

template <class Real>
struct Dual {
  using Element = double;
  using Mask = decltype(Real() < Real());

  Real value, slope;
  // If not, the slope is 0. Once a formula is inlined this is a constant, so only slopes that matter are worked out.
  bool varies;

  Dual() = default;
  LOCKSTEP_INLINE Dual(double constant) : value(constant), slope(0.0), varies(false) {}
  LOCKSTEP_INLINE Dual(Real given_value, Real given_slope, bool does_vary = true)
      : value(given_value), slope(does_vary ? given_slope : Real(0.0)), varies(does_vary) {}

  static LOCKSTEP_INLINE Dual constant(Real x) { return {x, 0.0, false}; }

  friend LOCKSTEP_INLINE Dual operator+(Dual a, Dual b) {
    return {a.value + b.value, a.varies && b.varies ? a.slope + b.slope : (a.varies ? a.slope : b.slope),
            a.varies || b.varies};
  }
  friend LOCKSTEP_INLINE Dual operator-(Dual a) { return {-a.value, -a.slope, a.varies}; }
  friend LOCKSTEP_INLINE Dual operator-(Dual a, Dual b) { return a + -b; }
  friend LOCKSTEP_INLINE Dual operator*(Dual a, Dual b) {
    return constant(a.value * b.value).plus(b.value, a).plus(a.value, b);
  }
  friend LOCKSTEP_INLINE Dual operator/(Dual a, Dual b) {
    const Real quotient = a.value / b.value;
    const Real inverse = 1.0 / b.value;
    return constant(quotient).plus(inverse, a).plus(-(quotient * inverse), b);
  }
  friend LOCKSTEP_INLINE Dual fma(Dual a, Dual b, Dual c) {
    return Dual(fma(a.value, b.value, c.value), c.slope, c.varies).plus(b.value, a).plus(a.value, b);
  }

  friend LOCKSTEP_INLINE Mask operator<(Dual a, Dual b) { return a.value < b.value; }
  friend LOCKSTEP_INLINE Mask operator<=(Dual a, Dual b) { return a.value <= b.value; }
  friend LOCKSTEP_INLINE Mask operator==(Dual a, Dual b) { return a.value == b.value; }
  friend LOCKSTEP_INLINE Dual select(Mask mask, Dual a, Dual b) {
    return {select(mask, a.value, b.value), select(mask, a.slope, b.slope), a.varies || b.varies};
  }
  friend LOCKSTEP_INLINE Dual min(Dual a, Dual b) { return select(a < b, a, b); }
  friend LOCKSTEP_INLINE Dual max(Dual a, Dual b) { return select(b < a, a, b); }
  friend LOCKSTEP_INLINE Dual abs(Dual a) { return select(a < 0.0, -a, a); }

  // A GPU's shortcuts for these take a plain number.
  friend LOCKSTEP_INLINE bool any_may_exceed(Dual a, double limit) { return any_may_exceed(a.value, limit); }
  friend LOCKSTEP_INLINE Dual at_least(Dual a, double limit) { return max(a, Dual(limit)); }

  // Its slope at 0 is taken as 0.
  friend LOCKSTEP_INLINE Dual sqrt(Dual a) {
    const Real root = sqrt(a.value);
    return constant(root).plus(select(root == 0.0, 0.0, 0.5 / root), a);
  }
  friend LOCKSTEP_INLINE Dual sqrt_moderate(Dual a) { return sqrt(a); }
  friend LOCKSTEP_INLINE Dual inverse_root(Dual a) {
    const Real inverse = inverse_root(a.value);
    return constant(inverse).plus(inverse * inverse * inverse * -0.5, a);
  }
  friend LOCKSTEP_INLINE Dual exp(Dual a) {
    const Real power = exp(a.value);
    return constant(power).plus(power, a);
  }
  friend LOCKSTEP_INLINE Dual exp_moderate(Dual a) {
    const Real power = exp_moderate(a.value);
    return constant(power).plus(power, a);
  }
  friend LOCKSTEP_INLINE Dual log(Dual a) { return constant(log(a.value)).plus(1.0 / a.value, a); }
  friend LOCKSTEP_INLINE Dual minus_two_log(Dual a) { return constant(minus_two_log(a.value)).plus(-2.0 / a.value, a); }

  friend LOCKSTEP_INLINE Pair<Dual> lookup_pair(const double* table, Dual key) {
    const Pair<Real> pair = lookup_pair(table, key.value);
    return {constant(pair.first), constant(pair.second)};
  }

  // The chain rule: the same value, whose slope gains `partial` times that of an argument.
  LOCKSTEP_INLINE Dual plus(Real partial, Dual argument) const {
    if (!argument.varies) return *this;
    return {value, varies ? fma(partial, argument.slope, slope) : partial * argument.slope};
  }
};

// It never moves to or from memory.
template <class Real>
struct Lanes<Dual<Real>> {
  using Element = double;
  static constexpr int width = Lanes<Real>::width;
};

}  // namespace lockstep
