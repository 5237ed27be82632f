// Local volatility: a Milstein step in the log of the price, corrected so that it keeps the forward.
#pragma once

#include "models/common/quadratic_gaussian.hpp"
#include "models/process/process.hpp"
#include "models/process/table_cells.hpp"

namespace lockstep {

class LocalVolModel;

template <class Number>
struct alignas(step_alignment<Number>) BasicLocalVolStep {
  using Host = LocalVolModel;
  static constexpr Dimensions dimensions = {.market_numbers = 2, .is_local = true, .has_table = true};

  Number carry;
  // The position in the table is scale * log return + offset.
  Number offset, scale;
  Number root_time;
  Number bend;  // time * scale
  u64 table;    // where the cells start

  template <class Real>
  struct Local {
    Real u, slope, vol, deviation;
    Real twice_curvature;  // before it is bounded
  };

  template <class Real>
  LOCKSTEP_INLINE Local<Real> at(Real log_return, const double* tables) const {
    const auto [u, slope, vol] = read_table<Real>(tables + table, fma(log_return, scale, offset));
    return {.u = u, .slope = slope, .vol = vol, .deviation = vol * root_time, .twice_curvature = vol * slope * bend};
  }

  template <class Path>
  LOCKSTEP_INLINE auto expected_deviation(const Path& path, const double* tables) const {
    return at(path.log_return, tables).deviation;
  }

  template <class Path, class Real, class Own>
  LOCKSTEP_INLINE void advance(Path& path, Real shock, const Own& own, const double* tables) const {
    look_up(path, tables);
    advance_looked_up(path, shock, own);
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

  template <bool is_ordinary = false, class Path, class Real, class Own>
  LOCKSTEP_INLINE void advance_looked_up(Path& path, Real shock, const Own& /*own*/) const {
    auto [deviation, twice_curvature] = path.looked_up;
    path.bridge_variance = deviation * deviation;
    const Real half_variance = path.bridge_variance * 0.5;
    Real compensator = short_compensator(half_variance, twice_curvature);
    if (!is_ordinary && may_be_rare(path)) {
      twice_curvature = bounded_curvature(twice_curvature);
      compensator =
          select(short_step < abs(twice_curvature), long_compensator(half_variance, twice_curvature), compensator);
    }
    path.bridge_skew = twice_curvature + twice_curvature;
    const Real drift = carry - compensator;
    const Real move = fma(twice_curvature, half_hermite(shock), fma(deviation, shock, drift));
    path.log_return = path.log_return + move;
  }
};

using LocalVolStep = BasicLocalVolStep<double>;

}  // namespace lockstep
