// A register of doubles or floats as a lane, in the compiler's vector notation. `Set` supplies the few instructions
// that the notation lacks: see lane_neon.hpp.
#pragma once

#include "numerics/single.hpp"

namespace lockstep {

template <class Set, class Number>
struct Vector {
  using Element = Number;
  static constexpr int width = Set::bytes / sizeof(Number);

  // NOLINTBEGIN(modernize-use-using): with `using`, GCC drops the attribute of a type that depends on a parameter
  typedef Number Numbers __attribute__((vector_size(Set::bytes)));
  typedef typename FormatOf<Number>::Bits Bits __attribute__((vector_size(Set::bytes)));
  typedef u32 HalfWords __attribute__((vector_size(Set::bytes)));
  typedef u64 Words __attribute__((vector_size(Set::bytes)));
  typedef double Stored __attribute__((vector_size(width * sizeof(double)), aligned(sizeof(double))));
  // NOLINTEND(modernize-use-using)

  Numbers v;

  struct Mask {
    Bits bits;
    friend LOCKSTEP_INLINE Mask operator&&(Mask a, Mask b) { return {a.bits & b.bits}; }
    friend LOCKSTEP_INLINE Mask operator||(Mask a, Mask b) { return {a.bits | b.bits}; }
    friend LOCKSTEP_INLINE Mask operator!(Mask a) { return {~a.bits}; }
    friend LOCKSTEP_INLINE bool any(Mask a) { return Set::any(Words(a.bits)); }
    friend LOCKSTEP_INLINE Vector select(Mask m, Vector a, Vector b) { return of(m.bits ? a.v : b.v); }
  };

  Vector() = default;
  LOCKSTEP_INLINE Vector(double x) : v(static_cast<Number>(x) - Numbers{}) {}
  LOCKSTEP_INLINE Vector(Single x) requires(sizeof(Number) == sizeof(float)) : v(x.v - Numbers{}) {}
  LOCKSTEP_INLINE Vector(Narrowed x) requires(sizeof(Number) == sizeof(float)) : Vector(Single(x)) {}

  template <class Any>
  static LOCKSTEP_INLINE Vector of(Any same_size) {
    Vector result;
    result.v = Numbers(same_size);
    return result;
  }

  static LOCKSTEP_INLINE Words wide_product(Words x, u32 y) { return Set::wide_product(x, y); }

  static LOCKSTEP_INLINE Vector load(const double* from) {
    return of(__builtin_convertvector(*reinterpret_cast<const Stored*>(from), Numbers));
  }
  LOCKSTEP_INLINE void store(double* to) const { *reinterpret_cast<Stored*>(to) = __builtin_convertvector(v, Stored); }

  friend LOCKSTEP_INLINE Vector operator+(Vector a, Vector b) { return of(a.v + b.v); }
  friend LOCKSTEP_INLINE Vector operator-(Vector a, Vector b) { return of(a.v - b.v); }
  friend LOCKSTEP_INLINE Vector operator*(Vector a, Vector b) { return of(a.v * b.v); }
  friend LOCKSTEP_INLINE Vector operator/(Vector a, Vector b) { return of(a.v / b.v); }
  friend LOCKSTEP_INLINE Vector operator-(Vector a) { return of(-a.v); }
  friend LOCKSTEP_INLINE Mask operator<(Vector a, Vector b) { return {Bits(a.v < b.v)}; }
  friend LOCKSTEP_INLINE Mask operator<=(Vector a, Vector b) { return {Bits(a.v <= b.v)}; }
  friend LOCKSTEP_INLINE Mask operator==(Vector a, Vector b) { return {Bits(a.v == b.v)}; }

  friend LOCKSTEP_INLINE Vector fma(Vector a, Vector b, Vector c) { return of(Set::fma(a.v, b.v, c.v)); }
  friend LOCKSTEP_INLINE Vector abs(Vector a) { return of(a.bits() & ~sign()); }
  friend LOCKSTEP_INLINE Vector sqrt(Vector a) { return of(Set::sqrt(a.v)); }
  friend LOCKSTEP_INLINE Vector sqrt_moderate(Vector a) { return sqrt(a); }
  friend LOCKSTEP_INLINE Vector min(Vector a, Vector b) { return of(a.v < b.v ? a.v : b.v); }
  friend LOCKSTEP_INLINE Vector max(Vector a, Vector b) { return of(a.v > b.v ? a.v : b.v); }

  // Plain loads: the gather instruction is slow on Zen, and on Intel cores with current microcode.
  friend LOCKSTEP_INLINE Vector lookup(const Number* table, Vector key) {
    if constexpr (requires { Set::lookup(table, key.bits()); }) {
      return of(Set::lookup(table, key.bits()));
    } else {
      const Bits index = key.bits() & 15;
      return each([&](int lane) { return table[index[lane]]; });
    }
  }
  friend LOCKSTEP_INLINE Pair<Vector> lookup_pair(const double* table, Vector key) {
    if constexpr (requires { Set::lookup_pair(table, key.v, key.v, key.v); }) {
      Pair<Vector> pair;
      Set::lookup_pair(table, key.v, pair.first.v, pair.second.v);
      return pair;
    } else {
      const Bits index = key.bits() & 0xffff;
      const auto entries = [&](int which) {
        return each([&](int lane) { return element(Given<Vector>{table[2 * index[lane] + which]}); });
      };
      return {entries(0), entries(1)};
    }
  }
  friend LOCKSTEP_INLINE Vector add_to_top_bits(Vector x, Vector key) {
    return of(plus(x.bits(), key.bits() << (exponent_shift - 4)));
  }
  friend LOCKSTEP_INLINE Mask is_odd(Vector key) { return {Bits(key.bits() << (size - 1) < 0)}; }
  friend LOCKSTEP_INLINE Vector flip_sign(Vector x, Vector key) {
    return of(x.bits() ^ (key.bits() << (size - 2) & sign()));
  }
  friend LOCKSTEP_INLINE Vector rough_inverse_root(Vector x) {
    return of(high(Format<Vector>::inverse_root_word) - (shifted_down(x.bits(), 1) & high(0x7fffffff)));
  }
  friend LOCKSTEP_INLINE Split<Vector> split(Vector x, const Number* first, const Number* second) {
    // AVX2 has no signed 64-bit shift or conversion, so the exponent is made positive for them.
    constexpr auto bias = high(1U << 30);
    const Bits offset = plus(x.bits(), Bits{} + (bias - high(Format<Vector>::lowest_mantissa_word)));
    const Bits exponent = shifted_down(offset, exponent_shift);
    const Vector shift = Format<Vector>::rounding_shift;
    const Vector key = of(shifted_down(offset, exponent_shift - 4));
    return {of(plus(x.bits(), ((bias >> exponent_shift) - exponent) << exponent_shift)),
            of(exponent | shift.bits()) - (shift + static_cast<double>(bias >> exponent_shift)),
            {lookup(first, key), lookup(second, key)}};
  }

 private:
  static constexpr int size = 8 * sizeof(Number);
  static constexpr int exponent_shift = FormatOf<Number>::exponent_shift + size - 32;

  template <class Lane>
  static LOCKSTEP_INLINE Vector each(const Lane& lane) {
    Numbers numbers = {};
    LOCKSTEP_UNROLL
    for (int i = 0; i < width; ++i) numbers[i] = lane(i);
    return of(numbers);
  }
  static LOCKSTEP_INLINE double element(double x) { return x; }
  static LOCKSTEP_INLINE float element(Narrowed x) { return Single(x).v; }

  LOCKSTEP_INLINE Bits bits() const { return Bits(v); }
  static LOCKSTEP_INLINE Bits sign() { return Vector(-0.0).bits(); }
  static LOCKSTEP_INLINE constexpr auto high(u32 word) {
    return static_cast<typename FormatOf<Number>::Bits>(u64{word} << (size - 32));
  }

  // These two take the bits as unsigned.
  static LOCKSTEP_INLINE Bits plus(Bits x, Bits y) {
    return size == 64 ? Bits(Words(x) + Words(y)) : Bits(HalfWords(x) + HalfWords(y));
  }
  static LOCKSTEP_INLINE Bits shifted_down(Bits x, int by) {
    return size == 64 ? Bits(Words(x) >> by) : Bits(HalfWords(x) >> by);
  }
};

}  // namespace lockstep
