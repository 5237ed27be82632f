// The lanes of NEON, which every AArch64 processor has.
#pragma once

#include <arm_neon.h>

#include "numerics/lane_vector.hpp"

namespace lockstep {

struct NeonSet {
  static constexpr int bytes = 16;
  using Words = u64 __attribute__((vector_size(bytes)));

  static LOCKSTEP_INLINE float64x2_t fma(float64x2_t a, float64x2_t b, float64x2_t c) { return vfmaq_f64(c, a, b); }
  static LOCKSTEP_INLINE float32x4_t fma(float32x4_t a, float32x4_t b, float32x4_t c) { return vfmaq_f32(c, a, b); }
  static LOCKSTEP_INLINE float64x2_t sqrt(float64x2_t x) { return vsqrtq_f64(x); }
  static LOCKSTEP_INLINE float32x4_t sqrt(float32x4_t x) { return vsqrtq_f32(x); }
  static LOCKSTEP_INLINE bool any(Words mask) { return vmaxvq_u32(uint32x4_t(mask)) != 0; }
  static LOCKSTEP_INLINE Words wide_product(Words x, u32 y) { return Words(vmull_n_u32(vmovn_u64(uint64x2_t(x)), y)); }
};

using Neon = Vector<NeonSet, double>;
using NeonSingle = Vector<NeonSet, float>;

}  // namespace lockstep
