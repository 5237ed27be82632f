// The AVX2 lane: the primitives of lane.hpp for four doubles. Needs AVX2 and FMA.
#pragma once

#include <immintrin.h>

#include "numerics/lane.hpp"

namespace lockstep {

struct Avx2 {
  static constexpr int width = 4;
  __m256d v;

  struct Mask {
    __m256d bits;  // only the sign bits count
    friend LOCKSTEP_INLINE Mask operator&&(Mask a, Mask b) { return {_mm256_and_pd(a.bits, b.bits)}; }
    friend LOCKSTEP_INLINE Mask operator||(Mask a, Mask b) { return {_mm256_or_pd(a.bits, b.bits)}; }
    friend LOCKSTEP_INLINE Mask operator!(Mask a) { return {_mm256_castsi256_pd(~_mm256_castpd_si256(a.bits))}; }
    friend LOCKSTEP_INLINE bool any(Mask a) { return _mm256_movemask_pd(a.bits) != 0; }
    friend LOCKSTEP_INLINE Avx2 select(Mask m, Avx2 a, Avx2 b) { return _mm256_blendv_pd(b.v, a.v, m.bits); }
  };

  Avx2() = default;
  LOCKSTEP_INLINE Avx2(__m256d x) : v(x) {}
  LOCKSTEP_INLINE Avx2(double x) : v(_mm256_set1_pd(x)) {}

  using Words = u64 __attribute__((vector_size(32)));
  static LOCKSTEP_INLINE Words wide_product(Words x, u32 y) {
    return Words(_mm256_mul_epu32(__m256i(x), _mm256_set1_epi64x(y)));
  }

  static LOCKSTEP_INLINE Avx2 load(const double* from) { return _mm256_loadu_pd(from); }
  LOCKSTEP_INLINE void store(double* to) const { _mm256_storeu_pd(to, v); }

  friend LOCKSTEP_INLINE Avx2 operator+(Avx2 a, Avx2 b) { return a.v + b.v; }
  friend LOCKSTEP_INLINE Avx2 operator-(Avx2 a, Avx2 b) { return a.v - b.v; }
  friend LOCKSTEP_INLINE Avx2 operator*(Avx2 a, Avx2 b) { return a.v * b.v; }
  friend LOCKSTEP_INLINE Avx2 operator/(Avx2 a, Avx2 b) { return a.v / b.v; }
  friend LOCKSTEP_INLINE Avx2 operator-(Avx2 a) { return -a.v; }
  friend LOCKSTEP_INLINE Mask operator<(Avx2 a, Avx2 b) { return {_mm256_cmp_pd(a.v, b.v, _CMP_LT_OQ)}; }
  friend LOCKSTEP_INLINE Mask operator<=(Avx2 a, Avx2 b) { return {_mm256_cmp_pd(a.v, b.v, _CMP_LE_OQ)}; }
  friend LOCKSTEP_INLINE Mask operator==(Avx2 a, Avx2 b) { return {_mm256_cmp_pd(a.v, b.v, _CMP_EQ_OQ)}; }

  friend LOCKSTEP_INLINE Avx2 fma(Avx2 a, Avx2 b, Avx2 c) { return _mm256_fmadd_pd(a.v, b.v, c.v); }
  friend LOCKSTEP_INLINE Avx2 abs(Avx2 a) { return _mm256_andnot_pd(_mm256_set1_pd(-0.0), a.v); }
  friend LOCKSTEP_INLINE Avx2 sqrt(Avx2 a) { return _mm256_sqrt_pd(a.v); }
  friend LOCKSTEP_INLINE Avx2 sqrt_moderate(Avx2 a) { return sqrt(a); }
  friend LOCKSTEP_INLINE Avx2 min(Avx2 a, Avx2 b) { return _mm256_min_pd(a.v, b.v); }
  friend LOCKSTEP_INLINE Avx2 max(Avx2 a, Avx2 b) { return _mm256_max_pd(a.v, b.v); }

  // Four plain loads: the gather instruction is slow on Zen, and on Intel cores with current microcode.
  friend LOCKSTEP_INLINE Avx2 lookup(const double* table, Avx2 key) {
    const __m256i index = key.bits() & 15;
    return _mm256_setr_pd(table[index[0]], table[index[1]], table[index[2]], table[index[3]]);
  }
  friend LOCKSTEP_INLINE Pair<Avx2> lookup_pair(const double* table, Avx2 key) {
    const auto pair = [&](int lane) { return table + 2 * u64{low_word(key.v[lane])}; };
    const __m256d even = _mm256_loadu2_m128d(pair(2), pair(0));
    const __m256d odd = _mm256_loadu2_m128d(pair(3), pair(1));
    return {_mm256_unpacklo_pd(even, odd), _mm256_unpackhi_pd(even, odd)};
  }
  friend LOCKSTEP_INLINE Avx2 add_to_top_bits(Avx2 x, Avx2 key) {
    return _mm256_castsi256_pd(_mm256_add_epi64(x.bits(), _mm256_slli_epi64(key.bits(), 48)));
  }
  friend LOCKSTEP_INLINE Mask is_odd(Avx2 key) { return {_mm256_castsi256_pd(_mm256_slli_epi64(key.bits(), 63))}; }
  friend LOCKSTEP_INLINE Avx2 flip_sign(Avx2 x, Avx2 key) {
    return _mm256_castsi256_pd(x.bits() ^ (_mm256_slli_epi64(key.bits(), 62) & Avx2(-0.0).bits()));
  }
  friend LOCKSTEP_INLINE Avx2 rough_inverse_root(Avx2 x) {
    const __m256i halved = _mm256_srlv_epi32(x.bits(), _mm256_set1_epi64x(1LL << 32 | 32));
    return _mm256_castsi256_pd((i64{inverse_root_word} << 32) - halved);
  }
  friend LOCKSTEP_INLINE Split<Avx2> split(Avx2 x) {
    // AVX2 has no signed 64-bit shift or conversion, so the exponent goes through them with 1024 added.
    const __m256i bias = _mm256_set1_epi64x(1024LL << 52);
    const __m256i offset = _mm256_add_epi64(x.bits(), bias - (i64{lowest_mantissa_word} << 32));
    const __m256i exponent = _mm256_srli_epi64(offset, 52);
    return {_mm256_castsi256_pd(_mm256_add_epi64(_mm256_sub_epi64(x.bits(), _mm256_slli_epi64(exponent, 52)), bias)),
            _mm256_castsi256_pd(exponent | Avx2(0x1p52).bits()) - (0x1p52 + 1024),
            _mm256_castsi256_pd(_mm256_srli_epi64(offset, 48))};
  }

 private:
  LOCKSTEP_INLINE __m256i bits() const { return _mm256_castpd_si256(v); }
};

}  // namespace lockstep
