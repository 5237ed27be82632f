// Rough Bergomi (Bayer, Friz and Gatheral 2016), by the hybrid scheme: the kernel is integrated exactly over the last
// step, and is a sum of exponentials before that. So a path carries a few factors in place of its whole past.
// docs/models.md has the formulas.
#pragma once

#include "models/process/adjoint.hpp"

namespace lockstep {

class RoughBergomiModel;

inline constexpr u32 kernel_factors = 8;

// The log of the vol over its forward value is the compensator plus all the states. State 0 is what the exponentials
// miss of the kernel's peak, and lasts for about a step. Each of the others is one exponential's part.
template <class Number>
struct alignas(step_alignment<Number>) BasicRoughBergomiStep {
  using Host = RoughBergomiModel;
  static constexpr Dimensions dimensions = {
      .states = 1 + kernel_factors, .normals = 3, .market_numbers = 2, .parameters = 3};

  struct Factor {
    Number decay;    // over the step
    Number loading;  // on the normal that drives the vol
  };

  Number carry;
  Number forward_deviation;  // of the log return, at the forward variance
  Number rho, rho_complement;
  Number compensator;       // which keeps the mean of the step's variance at its forward value
  Number residual_loading;  // of state 0, on a normal of its own: the part of the peak that the step's move leaves open

  Factor factors[dimensions.states];

  // A vol below the floor is as good as 0. The compensator leaves none that is far above its forward value.
  template <class Path>
  LOCKSTEP_INLINE auto expected_deviation(const Path& path, const double* /*tables*/) const {
    auto log_vol = path.states[0] + compensator;
    LOCKSTEP_UNROLL
    for (u32 k = 1; k < dimensions.states; ++k) log_vol = log_vol + path.states[k];
    return exp_moderate(max(log_vol, -40.0)) * forward_deviation;
  }

  template <class Path, class Real, class Own>
  LOCKSTEP_INLINE void advance(Path& path, Real shock, const Own& own, const double* tables) const {
    const Real deviation = expected_deviation(path, tables);
    const Real z = fma(shock, rho, own(1) * rho_complement);
    LOCKSTEP_UNROLL
    for (u32 k = 0; k < dimensions.states; ++k)
      path.states[k] = fma(z, factors[k].loading, path.states[k] * factors[k].decay);
    path.states[0] = fma(own(2), residual_loading, path.states[0]);
    path.log_return = path.log_return + fma(deviation, fma(deviation, -0.5, shock), carry);
    path.bridge_variance = deviation * deviation;
    path.bridge_skew = 0.0;
  }
};

using RoughBergomiStep = BasicRoughBergomiStep<double>;

}  // namespace lockstep
