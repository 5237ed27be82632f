// The scalar lane: the exactly rounded primitives that every formula is written in, for one double.
//
// A formula is a template over a lane type `Real`: `double` in a CUDA thread or on any CPU, or a vector of doubles.
// Every lane gives the same bits for every primitive, provided the compiler fuses nothing by itself
// (-ffp-contract=off, -fmad=false). NVRTC compiles these headers too, so they include no standard header.
#pragma once

#if defined(__CUDACC__)
#define LOCKSTEP_INLINE __host__ __device__ __forceinline__
#else
// Forced, so that the linker never has an AVX-512 copy of a function to hand to baseline code.
#define LOCKSTEP_INLINE inline __attribute__((always_inline))
#endif

#define LOCKSTEP_PRAGMA(text) _Pragma(#text)
#if defined(__CUDA_ARCH__)
#define LOCKSTEP_UNROLL _Pragma("unroll")
#define LOCKSTEP_UNROLL_BY(count) LOCKSTEP_PRAGMA(unroll(count))
#elif defined(__CUDACC__)
#define LOCKSTEP_UNROLL
#define LOCKSTEP_UNROLL_BY(count)
#else
#define LOCKSTEP_UNROLL _Pragma("GCC unroll 32")
#define LOCKSTEP_UNROLL_BY(count)  // only kernels are tuned this way
#endif

namespace lockstep {

using u32 = unsigned int;
using u64 = unsigned long long;
using i64 = long long;

// Adding this rounds a number below 2^51 to the nearest integer, and leaves that integer in the low bits.
inline constexpr double rounding_shift = 0x1.8p52;
inline constexpr double largest_double = 0x1.fffffffffffffp1023;

#if defined(__CUDA_ARCH__)

LOCKSTEP_INLINE u32 high_word(double x) { return __double2hiint(x); }
LOCKSTEP_INLINE u32 low_word(double x) { return __double2loint(x); }
LOCKSTEP_INLINE double from_words(u32 high, u32 low) { return __hiloint2double(high, low); }
LOCKSTEP_INLINE double fma(double a, double b, double c) { return __fma_rn(a, b, c); }
LOCKSTEP_INLINE double abs(double x) { return ::fabs(x); }
LOCKSTEP_INLINE double sqrt(double x) { return __dsqrt_rn(x); }

// The square root of +0 or of a number in [2^-900, 2^900], correctly rounded, with no branch to a slow path:
// a third-order step refines the hardware's reciprocal root, and the exact remainder settles the last bit.
LOCKSTEP_INLINE double sqrt_moderate(double x) {
  double estimate;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(from_words(::max(high_word(x), 0x00100000U), 0)));
  const double error = fma(-(estimate * estimate), x, 1.0);
  const double inverse = fma(fma(error, 0.375, 0.5), estimate * error, estimate);
  const double root = x * inverse;
  return fma(fma(-root, root, x), from_words(high_word(inverse) - 0x00100000U, low_word(inverse)), root);
}

#else

LOCKSTEP_INLINE u32 high_word(double x) { return static_cast<u32>(__builtin_bit_cast(u64, x) >> 32); }
LOCKSTEP_INLINE u32 low_word(double x) { return static_cast<u32>(__builtin_bit_cast(u64, x)); }
LOCKSTEP_INLINE double from_words(u32 high, u32 low) { return __builtin_bit_cast(double, u64{high} << 32 | low); }
LOCKSTEP_INLINE double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
LOCKSTEP_INLINE double abs(double x) { return __builtin_fabs(x); }
LOCKSTEP_INLINE double sqrt(double x) { return __builtin_sqrt(x); }
LOCKSTEP_INLINE double sqrt_moderate(double x) { return sqrt(x); }

#endif

LOCKSTEP_INLINE u64 bits_of(double x) { return u64{high_word(x)} << 32 | low_word(x); }
LOCKSTEP_INLINE double infinity() { return from_words(0x7ff00000U, 0); }
LOCKSTEP_INLINE double not_a_number() { return from_words(0x7ff80000U, 0); }

// Both give `b` when the two are equal or either is NaN.
LOCKSTEP_INLINE double min(double a, double b) { return a < b ? a : b; }
LOCKSTEP_INLINE double max(double a, double b) { return a > b ? a : b; }

LOCKSTEP_INLINE double select(bool condition, double a, double b) { return condition ? a : b; }
LOCKSTEP_INLINE bool any(bool condition) { return condition; }

// The entry of a 16-entry table that the low four bits of `key` name.
LOCKSTEP_INLINE double lookup(const double* table, double key) { return table[low_word(key) & 15]; }

template <class Real>
struct Pair {
  Real first, second;
};

// Pair number i of a table that starts on 16 bytes, where i is the low word of `key`.
LOCKSTEP_INLINE Pair<double> lookup_pair(const double* table, double key) {
#if defined(__CUDA_ARCH__)
  const double2 pair = __ldg(reinterpret_cast<const double2*>(table) + low_word(key));
  return {pair.x, pair.y};
#else
  const double* pair = table + 2 * u64{low_word(key)};
  return {pair[0], pair[1]};
#endif
}

// function(wanted, arguments...), of which only the lanes in `wanted` will be read. Wide lanes make use of that.
template <class Mask, class Function, class... Real>
LOCKSTEP_INLINE auto sparsely(Mask wanted, const Function& function, Real... arguments) {
  return function(wanted, arguments...);
}

// Adds the low 16 bits of `key` to the top 16 bits of `x`.
LOCKSTEP_INLINE double add_to_top_bits(double x, double key) {
  return from_words(high_word(x) + (low_word(key) << 16), low_word(x));
}

// Whether bit 0 of `key` is set.
LOCKSTEP_INLINE bool is_odd(double key) { return (low_word(key) & 1) != 0; }

// Negates `x` if bit 1 of `key` is set.
LOCKSTEP_INLINE double flip_sign(double x, double key) {
  return from_words(high_word(x) ^ (low_word(key) << 30 & 0x80000000U), low_word(x));
}

inline constexpr u32 inverse_root_word = 0x5fe6eb50U;

// 1 / sqrt(x) within 3.5%, for a positive normal number: halving the high word halves the logarithm.
LOCKSTEP_INLINE double rough_inverse_root(double x) { return from_words(inverse_root_word - (high_word(x) >> 1), 0); }

// x = mantissa * 2^exponent, with the mantissa in [0.75 - 1/64, 1.5 - 1/32). `key` names its cell, one of 16.
template <class Real>
struct Split {
  Real mantissa, exponent, key;
};

inline constexpr u32 lowest_mantissa_word = 0x3fe78000U;

// For a positive normal number.
LOCKSTEP_INLINE Split<double> split(double x) {
  const u32 offset = high_word(x) - lowest_mantissa_word;
  return {from_words(high_word(x) - (offset & 0xfff00000U), low_word(x)),
          static_cast<double>(static_cast<int>(offset) >> 20), from_words(0, offset >> 16)};
}

// How a lane moves to and from memory. Its Words are one register of 64-bit integers, and wide_product takes their low
// halves.
template <class Real>
struct Lanes {
  static constexpr int width = Real::width;
  using Words = typename Real::Words;
  static LOCKSTEP_INLINE Words wide_product(Words x, u32 y) { return Real::wide_product(x, y); }
  static LOCKSTEP_INLINE Real load(const double* from) { return Real::load(from); }
  static LOCKSTEP_INLINE void store(double* to, Real x) { x.store(to); }
};

template <>
struct Lanes<double> {
  static constexpr int width = 1;
  using Words = u64;
  static LOCKSTEP_INLINE u64 wide_product(u64 x, u32 y) { return u64{static_cast<u32>(x)} * y; }
  static LOCKSTEP_INLINE double load(const double* from) { return *from; }
  static LOCKSTEP_INLINE void store(double* to, double x) { *to = x; }
};

template <class Real>
LOCKSTEP_INLINE Real load(const double* from) {
  return Lanes<Real>::load(from);
}

template <class Real>
LOCKSTEP_INLINE void store(double* to, Real x) {
  Lanes<Real>::store(to, x);
}

template <class Real>
LOCKSTEP_INLINE auto is_finite(Real x) {
  return abs(x) <= largest_double;
}

}  // namespace lockstep
