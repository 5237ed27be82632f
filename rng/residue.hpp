// Arithmetic modulo a prime just below 2^32: in integers, or in exact doubles where those are faster.
#pragma once

#include "rng/remainder.hpp"

namespace lockstep {

namespace detail {

LOCKSTEP_INLINE u64 multiply_add(u32 a, u32 b, u64 c) {
#if defined(__CUDA_ARCH__)
  // Written with a carry, this stays one instruction; the assembler splits mad.wide into three.
  asm("{ .reg .u32 l, h; mov.b64 {l, h}, %0; mad.lo.cc.u32 l, %1, %2, l; madc.hi.u32 h, %1, %2, h; "
      "mov.b64 %0, {l, h}; }"
      : "+l"(c)
      : "r"(a), "r"(b));
  return c;
#else
  return u64{a} * b + c;
#endif
}

}  // namespace detail

// In memory, a residue is a double with this taken off. It is the middle of MRG32k3a's second modulus.
inline constexpr double residue_centre = 2147472221;

// Doubles keep that number too. It is small enough for its product with a 21-bit multiplier to be exact, and the
// nearest remainder gives it directly. With a larger modulus than the centre's own, the residue may be a little below
// 0.
template <class Real, u32 modulus, bool in_doubles = true>
class Residue {
 public:
  Residue() = default;

  static LOCKSTEP_INLINE Residue from_stored(Real stored) { return Residue(stored * unit); }
  LOCKSTEP_INLINE Real stored() const { return centred_ * (1 / unit); }

  // a x - b y
  template <u32 a, u32 b>
  static LOCKSTEP_INLINE Residue difference(Residue x, Residue y) {
    constexpr auto offset = static_cast<double>((i64{a} - b - 1) * static_cast<i64>(residue_centre) % modulus);
    return Residue(nearest_remainder<modulus>(
        fma(x.centred_, double{a}, fma(y.centred_, -double{b}, LOCKSTEP_KEPT(uniform, offset * unit)))));
  }

  // row[0] x[0] + row[1] x[1] + row[2] x[2]
  static LOCKSTEP_INLINE Residue dot(const u32 (&row)[3], const Residue (&x)[3]) {
    Real sum = -residue_centre * unit;
    LOCKSTEP_UNROLL
    for (int i = 0; i < 3; ++i) {
      const Real value = x[i].centred_ + residue_centre * unit;
      const Real product = value * static_cast<double>(row[i]);
      sum = sum + (nearest_remainder<modulus>(product) + fma(value, static_cast<double>(row[i]), -product));
    }
    return Residue(nearest_remainder<modulus>(sum));
  }

  // In units: this - y, give or take this one's modulus, and within that of 0. y's modulus is the centre's own.
  static constexpr double unit = remainder_unit;
  template <u32 smaller>
  LOCKSTEP_INLINE Real distance(Residue<Real, smaller> y) const {
    return centred_ - y.centred_;
  }

  // Likewise, but in [1, modulus].
  template <u32 smaller>
  LOCKSTEP_INLINE Real positive_distance(Residue<Real, smaller> y) const {
    return wrap_upwards<modulus>(distance(y));
  }

 private:
  template <class, u32, bool>
  friend class Residue;

  LOCKSTEP_INLINE explicit Residue(Real centred) : centred_(centred) {}

  Real centred_;
};

// An integer keeps the residue plus `gap` = 2^32 - modulus. That number is the low word of p + gap + gap * quotient,
// whose high word is the quotient again, so a reduction is a few multiply-adds and no comparison.
template <u32 modulus>
class Residue<double, modulus, false> {
 public:
  Residue() = default;
  LOCKSTEP_INLINE explicit Residue(u32 value) : raised_(value + gap) {}
  LOCKSTEP_INLINE u32 value() const { return raised_ - gap; }

  static LOCKSTEP_INLINE Residue from_stored(double stored) {
    return Residue(static_cast<u32>(stored + residue_centre));
  }
  LOCKSTEP_INLINE double stored() const { return value() - residue_centre; }

  template <u32 a, u32 b>
  static LOCKSTEP_INLINE Residue difference(Residue x, Residue y) {
    // ~y.raised_ is modulus - 1 - y; the constant restores the 1 and takes the gap out of x. In plain sight, it would
    // be moved out of the multiply-add into two additions.
    return reduce<a + b>(
        detail::multiply_add(a, x.raised_, detail::multiply_add(b, ~y.raised_, opaque<u64{b} + gap - u64{a} * gap>())));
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

  static constexpr double unit = 1;
  template <u32 smaller>
  LOCKSTEP_INLINE double distance(Residue<double, smaller, false> y) const {
    return positive_distance(y);
  }

  template <u32 smaller>
  LOCKSTEP_INLINE u32 positive_distance(Residue<double, smaller, false> y) const {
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
