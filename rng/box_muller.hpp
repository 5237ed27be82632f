// Two standard normals from two uniforms (Box and Muller 1958), in cuRAND's order.
#pragma once

#include "numerics/log.hpp"
#include "numerics/sincos.hpp"

namespace lockstep {

// No normal from a 53-bit uniform is larger than this: sqrt(-2 log(2^-54)), rounded up.
inline constexpr double largest_normal = 8.66;

template <class Real>
LOCKSTEP_INLINE Pair<Real> normals_at(Real radius_squared, Angle<Real> angle) {
  const SinCos<Real> pair = polar(sqrt_moderate(radius_squared), angle);
  return {pair.sin, pair.cos};
}

// The uniforms lie in (0, 1].
template <class Real>
LOCKSTEP_INLINE Pair<Real> box_muller(Real for_radius, Angle<Real> angle) {
  return normals_at(minus_two_log(for_radius), angle);
}

template <class Real>
LOCKSTEP_INLINE Pair<Real> box_muller(Real for_radius, Real for_angle) {
  return box_muller(for_radius, angle_of(for_angle));
}

template <class Generator>
LOCKSTEP_INLINE auto normal_pair(Generator& generator) {
  const auto for_radius = generator.uniform();
  return box_muller(for_radius, generator.uniform());
}

}  // namespace lockstep
