// The adjoint of a stochastic-local-vol step: forward mode as far as the table's readings, and then by hand. It leaves
// out that the leverage's slope steps from one cell to the next.
#pragma once

#include "models/process/adjoint.hpp"
#include "models/slv/step.hpp"

namespace lockstep {

template <>
struct Adjoint<SlvStep> {
  static constexpr bool is_forward_mode = false;
  static constexpr u32 slope_numbers = 0;

  template <class Real, u32 most_states, class Own, class Sums>
  static LOCKSTEP_INLINE void reverse(const TakenStep<Real, most_states>& taken, const Own& own,
                                      StepAdjoints<Real, SlvStep>& bar, const Sums& sums) {
    using Lane = Dual<Real>;
    enum Input : u32 { shock, variance, leverage, leverage_slope, inputs };
    const SlvStep& step = step_at<SlvStep, Real>(taken.data.numbers);
    const TableReading<Real> read = step.leverage_at(taken.before.log_return, taken.data.tables);
    const Real slope = read.slope * step.scale;
    Real by[inputs];
    // One copy of the step serves all directions, which keeps the code short.
    LOCKSTEP_UNROLL_BY(1)
    for (u32 input = 0; input < inputs; ++input) {
      const auto lane = [&](Input which, Real value) { return Lane(value, input == which ? 1.0 : 0.0); };
      AssetPath<Lane, 1> path;
      path.log_return = 0.0;
      path.states[0] = lane(variance, taken.before.states[0]);
      path.looked_up = {lane(leverage, read.value), lane(leverage_slope, slope)};
      step.advance_looked_up(path, lane(shock, taken.shock), [&](u32 k) { return Lane::constant(own(k)); });
      by[input] = slope_of_value(taken, path);
    }
    const Real value_bar = by[leverage];
    sums.number(0, taken.after_bar.log_return);
    sums.number(1, value_bar * read.slope);
    sums.cell(step.table, read.u, value_bar, fma(value_bar, read.u, by[leverage_slope] * step.scale));
    bar.log_return = fma(value_bar, slope, bar.log_return);
    bar.states[0] = by[variance];
    bar.shock = by[shock];
  }
};

}  // namespace lockstep
