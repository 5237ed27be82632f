// Exact remainders of whole numbers below 2^53, which doubles hold as multiples of remainder_unit.
#pragma once

#include "numerics/lane.hpp"

namespace lockstep {

#if defined(__CUDA_ARCH__)

// With so small a unit, a quotient can be made subnormal, and so comes out of a product already rounded. A GPU takes
// subnormals at full speed.
inline constexpr double remainder_unit = 0x1p-100;
inline constexpr double to_subnormal = 0x1p-1074 / remainder_unit;

template <u32 m>
LOCKSTEP_INLINE double nearest_remainder(double x) {
  return fma(x * LOCKSTEP_KEPT(per_thread, to_subnormal / m), LOCKSTEP_KEPT(uniform, m / -to_subnormal), x);
}

template <u32 m>
LOCKSTEP_INLINE double wrap_upwards(double x) {
  return fma(__fma_ru(x, to_subnormal * 0x1p-33, LOCKSTEP_KEPT(uniform, -0x1p-1074)),
             LOCKSTEP_KEPT(uniform, m / -to_subnormal), x);
}

#else

inline constexpr double remainder_unit = 1;

// x less the nearest multiple of m.
template <u32 m, class Real>
LOCKSTEP_INLINE Real nearest_remainder(Real x) {
  return fma(fma(x, 1.0 / m, rounding_shift) - rounding_shift, -double{m}, x);
}

// x, with m added if it is not positive. It lies within m of 0.
template <u32 m, class Real>
LOCKSTEP_INLINE Real wrap_upwards(Real x) {
  return select(x <= 0.0, x + double{m}, x);
}

#endif

}  // namespace lockstep
