// Hull and White's short rate, as Cheyette writes it: x is the rate less today's forward for that time, and y is its
// variance. Then a bond is its forward price times exp(-B x - B^2 y / 2), and no slope of the curve is needed.
//
// The log return is the integral of x. With x it is Gaussian, so a step of any length is exact.
#pragma once

#include "models/process/adjoint.hpp"

namespace lockstep {

class HullWhiteModel;

// y is the same on every path. As a state it starts where the paths do, which for theta is not today.
enum RateState : u32 { rate_excess, rate_variance };

template <class Number>
struct alignas(step_alignment<Number>) BasicHullWhiteStep {
  using Host = HullWhiteModel;
  static constexpr Dimensions dimensions = {.states = 2, .normals = 2, .market_numbers = 8};

  // The step's interest: B times x, a drift, a part that goes with the shock, and the residual.
  Number exposure, interest_drift, interest_loading, residual_loading;
  // x gains these, and loses the reversion times that interest.
  Number drift, deviation;
  Number reversion;
  Number variance;  // y, at the end

  template <class Path, class Real, class Own>
  LOCKSTEP_INLINE void advance(Path& path, Real shock, const Own& own, const double* /*tables*/) const {
    const Real x = path.states[rate_excess];
    const Real interest = fma(x, exposure, fma(own(1), residual_loading, fma(shock, interest_loading, interest_drift)));
    path.log_return = path.log_return + interest;
    path.states[rate_excess] = x + fma(interest, -reversion, fma(shock, deviation, drift));
    path.states[rate_variance] = variance;
    path.bridge_variance = 0.0;
    path.bridge_skew = 0.0;
  }
};

using HullWhiteStep = BasicHullWhiteStep<double>;

}  // namespace lockstep
