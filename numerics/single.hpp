// The scalar lane in single precision, and how such a lane reads the numbers that it is given.
#pragma once

#include "numerics/lane.hpp"

namespace lockstep {

// A double whose low word has been replaced by the nearest float. Arrays keep their layout in both precisions, and a
// GPU reads them with no double-precision instruction.
struct Narrowed {
  double bits;
};

// Unlike a float, it takes a literal like 0.5 for one of its own kind, so a formula never widens by accident.
struct Single {
  float v;

  struct Mask {
    bool holds;
    friend LOCKSTEP_INLINE Mask operator&&(Mask a, Mask b) { return {a.holds && b.holds}; }
    friend LOCKSTEP_INLINE Mask operator||(Mask a, Mask b) { return {a.holds || b.holds}; }
    friend LOCKSTEP_INLINE Mask operator!(Mask a) { return {!a.holds}; }
    friend LOCKSTEP_INLINE bool any(Mask a) { return a.holds; }
  };

  Single() = default;
  LOCKSTEP_INLINE Single(float x) : v(x) {}
  LOCKSTEP_INLINE Single(double x) : v(static_cast<float>(x)) {}
  LOCKSTEP_INLINE Single(Narrowed x) : v(from_bits(low_word(x.bits))) {}
  LOCKSTEP_INLINE explicit operator double() const { return v; }

#if defined(__CUDA_ARCH__)
  static LOCKSTEP_INLINE float from_bits(u32 bits) { return __uint_as_float(bits); }
  friend LOCKSTEP_INLINE u32 high_word(Single x) { return __float_as_uint(x.v); }
  friend LOCKSTEP_INLINE Single fma(Single a, Single b, Single c) { return __fmaf_rn(a.v, b.v, c.v); }
  friend LOCKSTEP_INLINE Single abs(Single x) { return ::fabsf(x.v); }
  friend LOCKSTEP_INLINE Single sqrt(Single x) { return __fsqrt_rn(x.v); }

  // The square root of +0 or of a number in [2^-100, 2^100], correctly rounded, with no branch to a slow path.
  friend LOCKSTEP_INLINE Single sqrt_moderate(Single x) {
    float inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(::fmaxf(x.v, 0x1p-100F)));
    const float root = x.v * inverse;
    return __fmaf_rn(__fmaf_rn(-root, root, x.v), inverse * 0.5F, root);
  }
#else
  static LOCKSTEP_INLINE float from_bits(u32 bits) { return __builtin_bit_cast(float, bits); }
  friend LOCKSTEP_INLINE u32 high_word(Single x) { return __builtin_bit_cast(u32, x.v); }
  friend LOCKSTEP_INLINE Single fma(Single a, Single b, Single c) { return __builtin_fmaf(a.v, b.v, c.v); }
  friend LOCKSTEP_INLINE Single abs(Single x) { return __builtin_fabsf(x.v); }
  friend LOCKSTEP_INLINE Single sqrt(Single x) { return __builtin_sqrtf(x.v); }
  friend LOCKSTEP_INLINE Single sqrt_moderate(Single x) { return sqrt(x); }
#endif

  friend LOCKSTEP_INLINE u32 low_word(Single x) { return high_word(x); }
  friend LOCKSTEP_INLINE Single with_high_word(Single /*x*/, u32 word) { return from_bits(word); }
  friend LOCKSTEP_INLINE Single min(Single a, Single b) { return a.v < b.v ? a : b; }
  friend LOCKSTEP_INLINE Single max(Single a, Single b) { return a.v > b.v ? a : b; }
  friend LOCKSTEP_INLINE Mask is_odd(Single key) { return {is_odd(low_word(key))}; }
  friend LOCKSTEP_INLINE Pair<Single> lookup_pair(const double* table, Single key) {
    const Pair<double> pair = lookup_pair(table, from_words(0, low_word(key) & 0xffff));
    return {Narrowed{pair.first}, Narrowed{pair.second}};
  }
};

template <>
struct Lanes<Single> : OneLane<Single, float> {};

template <class Real>
LOCKSTEP_INLINE Real load(const Single* from) {
  return *from;
}
LOCKSTEP_INLINE void store(Single* to, Single x) { *to = x; }

// Outside the struct, so that they take Narrowed numbers too.
LOCKSTEP_INLINE Single operator+(Single a, Single b) { return a.v + b.v; }
LOCKSTEP_INLINE Single operator-(Single a, Single b) { return a.v - b.v; }
LOCKSTEP_INLINE Single operator*(Single a, Single b) { return a.v * b.v; }
LOCKSTEP_INLINE Single operator/(Single a, Single b) { return a.v / b.v; }
LOCKSTEP_INLINE Single operator-(Single a) { return -a.v; }
LOCKSTEP_INLINE Single::Mask operator<(Single a, Single b) { return {a.v < b.v}; }
LOCKSTEP_INLINE Single::Mask operator<=(Single a, Single b) { return {a.v <= b.v}; }
LOCKSTEP_INLINE Single::Mask operator==(Single a, Single b) { return {a.v == b.v}; }
LOCKSTEP_INLINE Single select(Single::Mask m, Single a, Single b) { return m.holds ? a : b; }

// Its bits. What is not 0 stays so, and what is finite does too, since programs use such floors and caps.
LOCKSTEP_INLINE double narrow(double x) {
  const double size = min(max(abs(x), Format<Single>::negligible), Format<Single>::largest);
  const Single nearest = x == 0 || !is_finite(x) ? x : (x < 0 ? -size : size);
  return from_words(high_word(x), high_word(nearest));
}

namespace detail {

template <class Element>
struct GivenTo {
  using Type = double;
};

template <>
struct GivenTo<float> {
  using Type = Narrowed;
};

}  // namespace detail

// What an array of doubles holds for a lane of this precision.
template <class Real>
using Given = typename detail::GivenTo<Element<Real>>::Type;

template <class Real>
LOCKSTEP_INLINE Real given(double stored) {
  return Given<Real>{stored};
}

}  // namespace lockstep
