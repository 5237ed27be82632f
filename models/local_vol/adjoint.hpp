// The adjoint of a local-vol step. It leaves out that the vol's slope steps from one cell to the next.
#pragma once

#include "models/local_vol/step.hpp"
#include "models/process/adjoint.hpp"

namespace lockstep {

template <>
struct Adjoint<LocalVolStep> {
  static constexpr bool is_forward_mode = false;
  static constexpr u32 slope_numbers = 0;

  template <class Real, u32 most_states, class Own, class Sums>
  static LOCKSTEP_INLINE void reverse(const TakenStep<Real, most_states>& taken, const Own& /*own*/,
                                      StepAdjoints<Real, LocalVolStep>& bar, const Sums& sums) {
    const LocalVolStep& step = step_at<LocalVolStep, Real>(taken.data.numbers);
    const Real shock = taken.shock;
    const auto& after_bar = taken.after_bar;
    const Real move_bar = after_bar.log_return;
    sums.number(0, move_bar);
    const auto [u, slope, vol, deviation, unbounded] = step.at(taken.before.log_return, taken.data.tables);
    const Real twice_curvature = bounded_curvature(unbounded);
    const Pair<Real> compensator = quadratic_compensator_slopes(deviation * deviation * 0.5, twice_curvature);
    const Real twice_bar =
        fma(move_bar, half_hermite(shock) - compensator.second, after_bar.bridge_skew + after_bar.bridge_skew);
    const Real bend_bar = select(abs(twice_curvature) < steepest_curvature, twice_bar * step.bend, 0.0);
    const Real deviation_bar =
        fma(move_bar, fma(-compensator.first, deviation, shock), after_bar.bridge_variance * (deviation + deviation));
    const Real vol_bar = fma(deviation_bar, step.root_time, bend_bar * slope);
    sums.cell(step.table, u, vol_bar, fma(vol_bar, u, bend_bar * vol));
    sums.number(1, vol_bar * slope);
    bar.log_return = fma(vol_bar * slope, step.scale, bar.log_return);
    bar.shock = move_bar * fma(twice_curvature, shock, deviation);
  }
};

}  // namespace lockstep
