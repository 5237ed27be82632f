// The lanes of AVX2 with FMA.
#pragma once

#include <immintrin.h>

#include "numerics/lane_vector.hpp"

namespace lockstep {

struct Avx2Set {
  static constexpr int bytes = 32;
  using Words = u64 __attribute__((vector_size(bytes)));
  using Positions = u32 __attribute__((vector_size(bytes)));
  using Indexes = int __attribute__((vector_size(bytes)));

  static LOCKSTEP_INLINE __m256d fma(__m256d a, __m256d b, __m256d c) { return _mm256_fmadd_pd(a, b, c); }
  static LOCKSTEP_INLINE __m256 fma(__m256 a, __m256 b, __m256 c) { return _mm256_fmadd_ps(a, b, c); }
  static LOCKSTEP_INLINE __m256d sqrt(__m256d x) { return _mm256_sqrt_pd(x); }
  static LOCKSTEP_INLINE __m256 sqrt(__m256 x) { return _mm256_sqrt_ps(x); }
  static LOCKSTEP_INLINE bool any(Words mask) { return _mm256_movemask_ps(__m256(mask)) != 0; }
  static LOCKSTEP_INLINE Words wide_product(Words x, u32 y) {
    return Words(_mm256_mul_epu32(__m256i(x), _mm256_set1_epi64x(y)));
  }
  // The keys go through memory, which leaves the vector units free.
  static LOCKSTEP_INLINE void lookup_pair(const double* table, __m256d key, __m256d& first, __m256d& second) {
    const volatile Positions positions = Positions(key) * 2;
    const auto pair = [&](int lane) { return table + positions[2 * lane]; };
    const __m256d even = _mm256_loadu2_m128d(pair(2), pair(0));
    const __m256d odd = _mm256_loadu2_m128d(pair(3), pair(1));
    first = _mm256_unpacklo_pd(even, odd);
    second = _mm256_unpackhi_pd(even, odd);
  }
  static LOCKSTEP_INLINE __m256 lookup(const float* table, Indexes key) {
    const auto half = [&](int first) { return _mm256_permutevar8x32_ps(_mm256_loadu_ps(table + first), __m256i(key)); };
    return _mm256_blendv_ps(half(0), half(8), __m256(key << 28));
  }
};

using Avx2 = Vector<Avx2Set, double>;
using Avx2Single = Vector<Avx2Set, float>;

}  // namespace lockstep
