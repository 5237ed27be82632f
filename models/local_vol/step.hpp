// Local volatility: a Milstein step in the log of the price, corrected so that it keeps the forward.
#pragma once

#include "models/common/quadratic_gaussian.hpp"
#include "models/process/process.hpp"

namespace lockstep {

class LocalVolModel;

template <class Number>
struct alignas(step_alignment<Number>) BasicLocalVolStep {
  using Host = LocalVolModel;
  static constexpr Dimensions dimensions = {.market_numbers = 2, .is_local = true, .has_table = true};
  static constexpr u32 cells = 256;

  Number carry;
  // The position u = scale * log return + offset lies in cell round(u), where the vol is first + second * u.
  Number offset, scale;
  Number root_time;
  Number bend;  // time * scale
  u64 table;    // where the cells start

  // Where the vol is too steep for the step, the Milstein term would do harm, so it is bounded.
  static constexpr double steepest = 0.2;

  template <class Real>
  struct Local {
    Real u, slope, vol, deviation;
    Real twice_curvature;  // before it is bounded
  };

  template <class Real>
  static LOCKSTEP_INLINE Real bounded(Real twice_curvature) {
    return min(max(twice_curvature, -steepest), steepest);
  }

  template <class Real>
  LOCKSTEP_INLINE Local<Real> at(Real log_return, const double* tables) const {
    const Real u = clamp_from_zero(fma(log_return, scale, offset), cells - 1.0);
    const Pair<Real> cell = lookup_pair(tables + table, u + Format<Real>::rounding_shift);
    const Real vol = fma(cell.second, u, cell.first);
    return {.u = u,
            .slope = cell.second,
            .vol = vol,
            .deviation = vol * root_time,
            .twice_curvature = vol * cell.second * bend};
  }

  template <class Path, class Real, class Own>
  LOCKSTEP_INLINE void advance(Path& path, Real shock, const Own& /*own*/, const double* tables) const {
    look_up(path, tables);
    advance_looked_up(path, shock);
  }

  template <class Path>
  LOCKSTEP_INLINE void look_up(Path& path, const double* tables) const {
    const auto local = at(path.log_return, tables);
    path.looked_up = {local.deviation, local.twice_curvature};
  }

  template <class Path>
  static LOCKSTEP_INLINE bool may_be_rare(const Path& path) {
    return any_may_exceed(path.looked_up.second, short_step);
  }

  template <bool is_ordinary = false, class Path, class Real>
  LOCKSTEP_INLINE void advance_looked_up(Path& path, Real shock) const {
    auto [deviation, twice_curvature] = path.looked_up;
    path.bridge_variance = deviation * deviation;
    const Real half_variance = path.bridge_variance * 0.5;
    Real compensator = short_compensator(half_variance, twice_curvature);
    if (!is_ordinary && may_be_rare(path)) {
      twice_curvature = bounded(twice_curvature);
      compensator =
          select(short_step < abs(twice_curvature), long_compensator(half_variance, twice_curvature), compensator);
    }
    path.bridge_skew = twice_curvature + twice_curvature;
    const Real drift = carry - compensator;
    const Real move = fma(twice_curvature, fma(shock * 0.5, shock, -0.5), fma(deviation, shock, drift));
    path.log_return = path.log_return + move;
  }
};

using LocalVolStep = BasicLocalVolStep<double>;

}  // namespace lockstep
