// The scalar lane: the exactly rounded primitives that every formula is written in, for one double.
//
// A formula is a template over a lane type `Real`: `double` or `Single` in a CUDA thread or on any CPU, or a vector.
// Every lane of one precision gives the same bits for every primitive, provided the compiler fuses nothing by itself
// (-ffp-contract=off, -fmad=false). NVRTC compiles these headers too, so they include no standard header.
#pragma once

#include "numerics/format.hpp"

#if defined(__CUDACC__)
#define LOCKSTEP_INLINE __host__ __device__ __forceinline__
#else
// Forced, so that the linker never has an AVX-512 copy of a function to hand to baseline code.
#define LOCKSTEP_INLINE inline __attribute__((always_inline))
#endif

#define LOCKSTEP_INLINE_LAMBDA __attribute__((always_inline))

// For what few steps run. As a call, it keeps a kernel's loop short and quick to compile.
#if defined(__CUDA_ARCH__)
#define LOCKSTEP_RARE __device__ __noinline__
#else
#define LOCKSTEP_RARE LOCKSTEP_INLINE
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

template <class Whole, class Divisor>
LOCKSTEP_INLINE constexpr Whole divide_up(Whole a, Divisor b) {
  return static_cast<Whole>((a + b - 1) / b);
}

// How a lane moves to and from memory, where numbers are doubles. Its Words are one register of 64-bit integers, and
// wide_product takes their low halves.
template <class Real>
struct Lanes {
  using Element = typename Real::Element;
  static constexpr int width = Real::width;
  using Words = typename Real::Words;
  static LOCKSTEP_INLINE Words wide_product(Words x, u32 y) { return Real::wide_product(x, y); }
  static LOCKSTEP_INLINE Real load(const double* from) { return Real::load(from); }
  static LOCKSTEP_INLINE void store(double* to, Real x) { x.store(to); }
};

template <class Real, class Number = Real>
struct OneLane {
  using Element = Number;
  static constexpr int width = 1;
  using Words = u64;
  static LOCKSTEP_INLINE u64 wide_product(u64 x, u32 y) {
#if defined(__CUDA_ARCH__)
    // As two halves, this becomes one instruction; the assembler adds a zero to mul.wide.
    asm("{ .reg .u32 l, h; mul.lo.u32 l, %1, %2; mul.hi.u32 h, %1, %2; mov.b64 %0, {l, h}; }"
        : "=l"(x)
        : "r"(static_cast<u32>(x)), "r"(y));
    return x;
#else
    return u64{static_cast<u32>(x)} * y;
#endif
  }
  static LOCKSTEP_INLINE Real load(const double* from) { return *from; }
  static LOCKSTEP_INLINE void store(double* to, Real x) { *to = static_cast<double>(x); }
};

template <>
struct Lanes<double> : OneLane<double> {};

template <class Real>
using Element = typename Lanes<Real>::Element;

template <class Real>
using Format = FormatOf<Element<Real>>;

template <class Real>
inline constexpr bool is_single = sizeof(Element<Real>) == sizeof(float);

template <class Real>
inline constexpr bool is_scalar = Lanes<Real>::width == 1;

inline constexpr double rounding_shift = FormatOf<double>::rounding_shift;
inline constexpr double largest_double = FormatOf<double>::largest;

// Where a GPU is to keep a constant that it would otherwise build at every use. Its uniform registers are free to read,
// but hold only 31 doubles, which the elementary functions all but fill.
enum class Keep { uniform, per_thread };

#if defined(__CUDACC__)
template <u64 value>
static __constant__ u64 uniform_constant = value;
template <u64 value>
static __device__ u64 global_constant = value;
#endif

// The bits of a finite constant other than 0. NVRTC has no __builtin_bit_cast before 12.3.
LOCKSTEP_INLINE constexpr u64 constant_bits(double x) {
  const u64 sign = x < 0 ? u64{1} << 63 : 0;
  double size = x < 0 ? -x : x;
  int exponent = 0;
  for (; size >= 2; ++exponent) size /= 2;
  for (; size < 1 && exponent > -1022; --exponent) size *= 2;
  return sign + (static_cast<u64>(exponent + 1022) << 52) + static_cast<u64>(size * 0x1p52);
}

LOCKSTEP_INLINE double double_of(u64 bits) {
#if defined(__CUDA_ARCH__)
  return __longlong_as_double(static_cast<long long>(bits));
#else
  return __builtin_bit_cast(double, bits);
#endif
}

template <u64 value, Keep where = Keep::uniform>
LOCKSTEP_INLINE u64 opaque() {
#if defined(__CUDA_ARCH__)
  if constexpr (where == Keep::uniform)
    return uniform_constant<value>;
  else
    return __ldg(&global_constant<value>);
#else
  return value;
#endif
}
#define LOCKSTEP_KEPT(where, number) double_of(opaque<constant_bits(number), Keep::where>())

#if defined(__CUDA_ARCH__)

LOCKSTEP_INLINE u32 high_word(double x) { return __double2hiint(x); }
LOCKSTEP_INLINE u32 low_word(double x) { return __double2loint(x); }
LOCKSTEP_INLINE double from_words(u32 high, u32 low) { return __hiloint2double(high, low); }
LOCKSTEP_INLINE double fma(double a, double b, double c) { return __fma_rn(a, b, c); }
LOCKSTEP_INLINE double abs(double x) { return ::fabs(x); }
LOCKSTEP_INLINE double sqrt(double x) { return __dsqrt_rn(x); }

// Spelt out, since the compiler would turn a comparison with a constant into its own minimum, which costs twice as
// much.
LOCKSTEP_INLINE double select_less(double x, double y, double a, double b) {
  asm("{ .reg .pred p; setp.lt.f64 p, %1, %2; selp.f64 %0, %0, %3, p; }" : "+d"(a) : "d"(x), "d"(y), "d"(b));
  return a;
}
LOCKSTEP_INLINE double min(double a, double b) { return select_less(a, b, a, b); }
LOCKSTEP_INLINE double max(double a, double b) { return select_less(b, a, a, b); }

// The square root of +0 or of a number in [2^-900, 2^900], correctly rounded, with no branch to a slow path:
// a third-order step refines the hardware's reciprocal root, and the exact remainder settles the last bit.
LOCKSTEP_INLINE double sqrt_moderate(double x) {
  double estimate;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(from_words(::max(high_word(x), 0x00100000U), 0)));
  const double error = fma(-(estimate * estimate), x, 1.0);
  const double inverse = fma(fma(error, LOCKSTEP_KEPT(uniform, 0.375), 0.5), estimate * error, estimate);
  const double root = x * inverse;
  return fma(fma(-root, root, x), from_words(high_word(inverse) - 0x00100000U, low_word(inverse)), root);
}

#else

LOCKSTEP_INLINE u32 high_word(double x) { return static_cast<u32>(__builtin_bit_cast(u64, x) >> 32); }
LOCKSTEP_INLINE u32 low_word(double x) { return static_cast<u32>(__builtin_bit_cast(u64, x)); }
LOCKSTEP_INLINE double from_words(u32 high, u32 low) { return double_of(u64{high} << 32 | low); }

// Code for any x86-64 would call the C library for each one, which takes several times as long as this test.
LOCKSTEP_INLINE double fma(double a, double b, double c) {
#if defined(__x86_64__) && !defined(__FMA__) && !defined(__CUDACC__)
  if (__builtin_expect(__builtin_cpu_supports("fma") != 0, 1)) {
    asm volatile("vfmadd231sd %2, %1, %0" : "+x"(c) : "x"(a), "x"(b));
    return c;
  }
#endif
  return __builtin_fma(a, b, c);
}

LOCKSTEP_INLINE double abs(double x) { return __builtin_fabs(x); }
LOCKSTEP_INLINE double sqrt(double x) { return __builtin_sqrt(x); }
LOCKSTEP_INLINE double sqrt_moderate(double x) { return sqrt(x); }

// Both give `b` when the two are equal or either is NaN.
LOCKSTEP_INLINE double min(double a, double b) { return a < b ? a : b; }
LOCKSTEP_INLINE double max(double a, double b) { return a > b ? a : b; }

#endif

LOCKSTEP_INLINE u64 bits_of(double x) { return u64{high_word(x)} << 32 | low_word(x); }
LOCKSTEP_INLINE double with_high_word(double x, u32 high) { return from_words(high, low_word(x)); }
LOCKSTEP_INLINE double infinity() { return from_words(0x7ff00000U, 0); }
LOCKSTEP_INLINE double not_a_number() { return from_words(0x7ff80000U, 0); }

LOCKSTEP_INLINE double select(bool condition, double a, double b) { return condition ? a : b; }
LOCKSTEP_INLINE bool any(bool condition) { return condition; }

// A GPU does the next four on the high word alone, which leaves its double-precision units free. A `limit` is not
// negative, and its first 20 bits give it.

// Whether some |x| may be above the limit. It may also hold at the limit, or just above it, and for NaN.
template <class Real>
LOCKSTEP_INLINE bool any_may_exceed(Real x, double limit) {
#if defined(__CUDA_ARCH__)
  if constexpr (!is_single<Real>) return !(::fabsf(__uint_as_float(high_word(x))) < __uint_as_float(high_word(limit)));
#endif
  return any(limit < abs(x));
}

// max(x, limit), and then min(max(x, 0), limit), except that NaN may give either.
template <class Real>
LOCKSTEP_INLINE Real at_least(Real x, double limit) {
#if defined(__CUDA_ARCH__)
  if constexpr (!is_single<Real>)
    return static_cast<int>(high_word(x)) < static_cast<int>(high_word(limit)) ? limit : x;
#endif
  return max(x, Real(limit));
}

template <class Real>
LOCKSTEP_INLINE Real clamp_from_zero(Real x, double limit) {
#if defined(__CUDA_ARCH__)
  if constexpr (!is_single<Real>) {
    const int high = ::min(::max(static_cast<int>(high_word(x)), 0), static_cast<int>(high_word(limit)));
    return from_words(high, high_word(x) < high_word(limit) ? low_word(x) : 0);
  }
#endif
  return min(max(x, Real(0.0)), Real(limit));
}

// Negates `x` if `other` is below 0. That is neither -0 nor NaN.
template <class Real>
LOCKSTEP_INLINE Real times_sign_of(Real x, Real other) {
#if defined(__CUDA_ARCH__)
  return with_high_word(x, high_word(x) ^ (high_word(other) & 0x80000000U));
#else
  return select(other < 0.0, -x, x);
#endif
}

// The entry of a 16-entry table that the low four bits of `key` name.
template <class Real>
LOCKSTEP_INLINE Real lookup(const Element<Real>* table, Real key) {
  return table[low_word(key) & 15];
}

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

// Adds `key`, whose low four bits are a fraction, to the exponent of `x`.
template <class Real>
LOCKSTEP_INLINE Real add_to_top_bits(Real x, Real key) {
  return with_high_word(x, high_word(x) + (low_word(key) << (Format<Real>::exponent_shift - 4)));
}

// Whether bit 0 is set.
LOCKSTEP_INLINE bool is_odd(u32 word) {
#if defined(__CUDA_ARCH__)
  asm("and.b32 %0, %0, 1;" : "+r"(word));  // out of the compiler's sight, this fuses with the test
  return word != 0;
#else
  return (word & 1) != 0;
#endif
}
LOCKSTEP_INLINE bool is_odd(double key) { return is_odd(low_word(key)); }

// Negates `x` if bit 1 of `key` is set.
template <class Real>
LOCKSTEP_INLINE Real flip_sign(Real x, Real key) {
  return with_high_word(x, high_word(x) ^ (low_word(key) << 30 & 0x80000000U));
}

// 1 / sqrt(x) within 3.5%, for a positive normal number: halving the high word halves the logarithm.
template <class Real>
LOCKSTEP_INLINE Real rough_inverse_root(Real x) {
  return with_high_word(Real(0.0), Format<Real>::inverse_root_word - (high_word(x) >> 1));
}

// x = mantissa * 2^exponent, with the mantissa in [0.75 - 1/64, 1.5 - 1/32). That range has 16 cells, and `cell` holds
// the mantissa's entry in each of two tables.
template <class Real>
struct Split {
  Real mantissa, exponent;
  Pair<Real> cell;
};

// For a positive normal number.
template <class Real>
LOCKSTEP_INLINE Split<Real> split(Real x, const Element<Real>* first, const Element<Real>* second) {
  constexpr u32 shift = Format<Real>::exponent_shift;
  const u32 offset = high_word(x) - Format<Real>::lowest_mantissa_word;
  const int exponent = static_cast<int>(offset) >> shift;
  const u32 cell = offset >> (shift - 4) & 15;
  return {with_high_word(x, high_word(x) + exponent * (0U - (1U << shift))),
          static_cast<Element<Real>>(exponent),
          {first[cell], second[cell]}};
}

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
  return abs(x) <= Format<Real>::largest;
}

// For every number. A half goes to the even side.
template <class Real>
LOCKSTEP_INLINE Real nearest_whole(Real x) {
  constexpr double least_whole = Format<Real>::rounding_shift / 1.5;
  const Real shift = select(x < 0.0, -least_whole, least_whole);
  return select(abs(x) < least_whole, (x + shift) - shift, x);
}

}  // namespace lockstep
