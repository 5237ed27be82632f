// The lanes of AVX-512 F and DQ. That of doubles is written out, to keep its masks in mask registers.
#pragma once

#include <immintrin.h>

#include "numerics/lane_vector.hpp"

namespace lockstep {

struct Avx512Set {
  static constexpr int bytes = 64;
  using Words = u64 __attribute__((vector_size(bytes)));
  using Indexes = int __attribute__((vector_size(bytes)));

  static LOCKSTEP_INLINE __m512 fma(__m512 a, __m512 b, __m512 c) { return _mm512_fmadd_ps(a, b, c); }
  static LOCKSTEP_INLINE __m512 sqrt(__m512 x) { return _mm512_sqrt_ps(x); }
  static LOCKSTEP_INLINE bool any(Words mask) { return _mm512_movepi32_mask(__m512i(mask)) != 0; }
  static LOCKSTEP_INLINE Words wide_product(Words x, u32 y) {
    return Words(_mm512_mul_epu32(__m512i(x), _mm512_set1_epi64(y)));
  }
  static LOCKSTEP_INLINE __m512 lookup(const float* table, Indexes key) {
    return _mm512_permutexvar_ps(__m512i(key), _mm512_loadu_ps(table));
  }
};

using Avx512Single = Vector<Avx512Set, float>;

struct Avx512 {
  using Element = double;
  using Positions = u32 __attribute__((vector_size(32)));
  static constexpr int width = 8;
  __m512d v;

  struct Mask {
    __mmask8 bits;
    friend LOCKSTEP_INLINE Mask operator&&(Mask a, Mask b) { return {_kand_mask8(a.bits, b.bits)}; }
    friend LOCKSTEP_INLINE Mask operator||(Mask a, Mask b) { return {_kor_mask8(a.bits, b.bits)}; }
    friend LOCKSTEP_INLINE Mask operator!(Mask a) { return {_knot_mask8(a.bits)}; }
    friend LOCKSTEP_INLINE bool any(Mask a) { return a.bits != 0; }
    friend LOCKSTEP_INLINE Avx512 select(Mask m, Avx512 a, Avx512 b) { return _mm512_mask_blend_pd(m.bits, b.v, a.v); }
  };

  Avx512() = default;
  LOCKSTEP_INLINE Avx512(__m512d x) : v(x) {}
  LOCKSTEP_INLINE Avx512(double x) : v(_mm512_set1_pd(x)) {}

  using Words = Avx512Set::Words;
  static LOCKSTEP_INLINE Words wide_product(Words x, u32 y) { return Avx512Set::wide_product(x, y); }

  static LOCKSTEP_INLINE Avx512 load(const double* from) { return _mm512_loadu_pd(from); }
  LOCKSTEP_INLINE void store(double* to) const { _mm512_storeu_pd(to, v); }

  friend LOCKSTEP_INLINE Avx512 operator+(Avx512 a, Avx512 b) { return a.v + b.v; }
  friend LOCKSTEP_INLINE Avx512 operator-(Avx512 a, Avx512 b) { return a.v - b.v; }
  friend LOCKSTEP_INLINE Avx512 operator*(Avx512 a, Avx512 b) { return a.v * b.v; }
  friend LOCKSTEP_INLINE Avx512 operator/(Avx512 a, Avx512 b) { return a.v / b.v; }
  friend LOCKSTEP_INLINE Avx512 operator-(Avx512 a) { return -a.v; }
  friend LOCKSTEP_INLINE Mask operator<(Avx512 a, Avx512 b) { return {_mm512_cmp_pd_mask(a.v, b.v, _CMP_LT_OQ)}; }
  friend LOCKSTEP_INLINE Mask operator<=(Avx512 a, Avx512 b) { return {_mm512_cmp_pd_mask(a.v, b.v, _CMP_LE_OQ)}; }
  friend LOCKSTEP_INLINE Mask operator==(Avx512 a, Avx512 b) { return {_mm512_cmp_pd_mask(a.v, b.v, _CMP_EQ_OQ)}; }

  friend LOCKSTEP_INLINE Avx512 fma(Avx512 a, Avx512 b, Avx512 c) { return _mm512_fmadd_pd(a.v, b.v, c.v); }
  friend LOCKSTEP_INLINE Avx512 abs(Avx512 a) { return _mm512_abs_pd(a.v); }
  friend LOCKSTEP_INLINE Avx512 sqrt(Avx512 a) { return _mm512_sqrt_pd(a.v); }
  friend LOCKSTEP_INLINE Avx512 sqrt_moderate(Avx512 a) { return sqrt(a); }
  friend LOCKSTEP_INLINE Avx512 min(Avx512 a, Avx512 b) { return _mm512_min_pd(a.v, b.v); }
  friend LOCKSTEP_INLINE Avx512 max(Avx512 a, Avx512 b) { return _mm512_max_pd(a.v, b.v); }

  friend LOCKSTEP_INLINE Avx512 lookup(const double* table, Avx512 key) {
    return _mm512_permutex2var_pd(_mm512_loadu_pd(table), key.bits(), _mm512_loadu_pd(table + 8));
  }
  friend LOCKSTEP_INLINE Pair<Avx512> lookup_pair(const double* table, Avx512 key) {
    // Plain loads, for the reason in lane_vector.hpp. The keys go through memory, which leaves the vector units free.
    // They are narrowed first, since Intel's cores stall on a load from the upper half of a 64-byte store.
    const volatile Positions positions = Positions(_mm512_cvtepi64_epi32(key.bits())) * 2;
    const auto pair = [&](int lane) { return table + positions[lane]; };
    const auto four = [&](int first) {
      return _mm512_insertf64x4(_mm512_castpd256_pd512(_mm256_loadu2_m128d(pair(first + 2), pair(first))),
                                _mm256_loadu2_m128d(pair(first + 6), pair(first + 4)), 1);
    };
    const __m512d even = four(0);
    const __m512d odd = four(1);
    return {_mm512_unpacklo_pd(even, odd), _mm512_unpackhi_pd(even, odd)};
  }
  friend LOCKSTEP_INLINE Avx512 add_to_top_bits(Avx512 x, Avx512 key) {
    return _mm512_castsi512_pd(_mm512_add_epi64(x.bits(), _mm512_slli_epi64(key.bits(), 48)));
  }
  friend LOCKSTEP_INLINE Mask is_odd(Avx512 key) { return {_mm512_test_epi64_mask(key.bits(), _mm512_set1_epi64(1))}; }
  friend LOCKSTEP_INLINE Avx512 flip_sign(Avx512 x, Avx512 key) {
    return _mm512_castsi512_pd(x.bits() ^ (_mm512_slli_epi64(key.bits(), 62) & Avx512(-0.0).bits()));
  }
  friend LOCKSTEP_INLINE Avx512 rough_inverse_root(Avx512 x) {
    return _mm512_castsi512_pd((i64{Format<double>::inverse_root_word} << 32) -
                               _mm512_maskz_srli_epi32(0xaaaa, x.bits(), 1));
  }
  friend LOCKSTEP_INLINE Split<Avx512> split(Avx512 x, const double* first, const double* second) {
    const __m512i offset =
        _mm512_sub_epi64(x.bits(), _mm512_set1_epi64(i64{Format<double>::lowest_mantissa_word} << 32));
    const __m512i exponent = _mm512_srai_epi64(offset, 52);
    const Avx512 key = _mm512_castsi512_pd(_mm512_srli_epi64(offset, 48));
    return {_mm512_castsi512_pd(_mm512_sub_epi64(x.bits(), _mm512_slli_epi64(exponent, 52))),
            _mm512_cvtepi64_pd(exponent),
            {lookup(first, key), lookup(second, key)}};
  }

 private:
  LOCKSTEP_INLINE __m512i bits() const { return _mm512_castpd_si512(v); }
};

}  // namespace lockstep
