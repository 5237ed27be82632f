// Arithmetic modulo a prime just below 2^32: in integers for one lane, and in exact doubles for a vector.
#pragma once

#include "numerics/lane.hpp"

namespace lockstep {

namespace detail {

#if defined(__CUDACC__)
template <u64 value>
static __constant__ u64 device_constant = value;
#endif

// A constant that the GPU's compiler cannot see, and so cannot move out of a multiply-add into two additions.
template <u64 value>
LOCKSTEP_INLINE u64 opaque() {
#if defined(__CUDA_ARCH__)
  return device_constant<value>;
#else
  return value;
#endif
}

LOCKSTEP_INLINE u64 multiply_add(u32 a, u32 b, u64 c) {
#if defined(__CUDA_ARCH__)
  // Written with a carry, this stays one instruction; the assembler splits mad.wide into three.
  asm("{ .reg .u32 l, h; mov.b64 {l, h}, %0; mad.lo.cc.u32 l, %1, %2, l; madc.hi.u32 h, %1, %2, h; mov.b64 %0, {l, h}; "
      "}"
      : "+l"(c)
      : "r"(a), "r"(b));
  return c;
#else
  return u64{a} * b + c;
#endif
}

}  // namespace detail

// A vector keeps the residue of least magnitude, so that its product with a 21-bit multiplier is exact.
template <class Real, u32 modulus>
class Residue {
 public:
  Residue() = default;

  // From, and to, a form that is a plain number in memory. Every integer in [0, modulus) is such a form.
  static LOCKSTEP_INLINE Residue from_stored(Real stored) { return Residue(stored); }
  LOCKSTEP_INLINE Real stored() const { return value_; }

  // a x - b y
  template <u32 a, u32 b>
  static LOCKSTEP_INLINE Residue difference(Residue x, Residue y) {
    return Residue(reduce(fma(x.value_, double{a}, y.value_ * -double{b})));
  }

  // row[0] x[0] + row[1] x[1] + row[2] x[2]
  static LOCKSTEP_INLINE Residue dot(const u32 (&row)[3], const Residue (&x)[3]) {
    Real sum = 0.0;
    LOCKSTEP_UNROLL
    for (int i = 0; i < 3; ++i) {
      const Real product = x[i].value_ * static_cast<double>(row[i]);
      sum = sum + (reduce(product) + fma(x[i].value_, static_cast<double>(row[i]), -product));
    }
    return Residue(reduce(sum));
  }

  // (this - y) modulo this one's modulus, with y taken in [0, its modulus) and the result in [1, modulus].
  template <u32 smaller>
  LOCKSTEP_INLINE Real positive_distance(Residue<Real, smaller> y) const {
    const Real distance = wrap(value_, modulus) - wrap(y.stored(), smaller);
    return select(distance <= 0.0, distance + double{modulus}, distance);
  }

 private:
  LOCKSTEP_INLINE explicit Residue(Real value) : value_(value) {}
  static LOCKSTEP_INLINE Real wrap(Real x, double by) { return select(x < 0.0, x + by, x); }
  static LOCKSTEP_INLINE Real reduce(Real x) {
    return fma(fma(x, 1.0 / modulus, rounding_shift) - rounding_shift, -double{modulus}, x);
  }

  Real value_;
};

// One lane keeps the residue plus `gap` = 2^32 - modulus. That number is the low word of p + gap + gap * quotient,
// whose high word is the quotient again, so a reduction is a few multiply-adds and no comparison.
template <u32 modulus>
class Residue<double, modulus> {
 public:
  Residue() = default;
  LOCKSTEP_INLINE explicit Residue(u32 value) : raised_(value + gap) {}
  LOCKSTEP_INLINE u32 value() const { return raised_ - gap; }

  static LOCKSTEP_INLINE Residue from_stored(double stored) { return Residue(static_cast<u32>(stored)); }
  LOCKSTEP_INLINE double stored() const { return value(); }

  template <u32 a, u32 b>
  static LOCKSTEP_INLINE Residue difference(Residue x, Residue y) {
    // ~y.raised_ is modulus - 1 - y; the constant restores the 1 and takes the gap out of x.
    return reduce<a + b>(detail::multiply_add(
        a, x.raised_, detail::multiply_add(b, ~y.raised_, detail::opaque<u64{b} + gap - u64{a} * gap>())));
  }

  static LOCKSTEP_INLINE Residue dot(const u32 (&row)[3], const Residue (&x)[3]) {
    u64 sum = gap;
    LOCKSTEP_UNROLL
    for (int i = 0; i < 3; ++i) {
      // The product less modulus * its high word, which is below 2^48.
      const u64 product = u64{row[i]} * x[i].value();
      sum = detail::multiply_add(gap, high(product), sum + static_cast<u32>(product));
    }
    return reduce<3 * (gap + 1)>(sum);
  }

  template <u32 smaller>
  LOCKSTEP_INLINE double positive_distance(Residue<double, smaller> y) const {
    const u32 other = y.value() + gap;
    const u32 distance = raised_ - other;
    return raised_ <= other ? distance + modulus : distance;
  }

 private:
  static constexpr u32 gap = 0U - modulus;

  static LOCKSTEP_INLINE u32 high(u64 x) { return static_cast<u32>(x >> 32); }

  // Takes p + gap, where p / modulus is below `bound`. A pass is exact if it starts at most one short of the quotient.
  template <u32 bound>
  static LOCKSTEP_INLINE Residue reduce(u64 raised) {
    u32 quotient = high(detail::multiply_add(gap, high(raised), raised));
    if constexpr (u64{bound} * gap >> 32 != 0) quotient = high(detail::multiply_add(gap, quotient, raised));
    Residue result;
    result.raised_ = gap * quotient + static_cast<u32>(raised);
    return result;
  }

  u32 raised_;
};

}  // namespace lockstep
