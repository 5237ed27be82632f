// The adjoint of one step of one asset, whatever its model. It undoes `advance` in models/asset.hpp.
#pragma once

#include "models/asset.hpp"

namespace lockstep {
namespace detail {

// Returns the adjoint of the shock.
template <class Step, class Real, u32 most_states, class Own, class Held, class Sums>
LOCKSTEP_INLINE Real reverse_process(const TakenStep<Real, most_states>& taken, AssetPath<Real, most_states>& after_bar,
                                     const Own& own, const Held& held, const Sums& sums) {
  constexpr AssetAdjoints at = {Step::dimensions};
  LOCKSTEP_UNROLL
  for (u32 k = 0; k != at.dimensions.states; ++k) after_bar.states[k] = held.get(at.state(k));
  StepAdjoints<Real, Step> bar;
  bar.log_return = taken.has_bridge ? after_bar.log_return + after_bar.bridge_start : after_bar.log_return;
  Adjoint<Step>::reverse(taken, own, bar, sums);
  held.set(at.log_return(), bar.log_return);
  LOCKSTEP_UNROLL
  for (u32 k = 0; k != at.dimensions.states; ++k) held.set(at.state(k), bar.states[k]);
  LOCKSTEP_UNROLL
  for (u32 k = 0; k != at.dimensions.parameters; ++k) held.add(at.parameter(k), bar.parameters[k]);
  return bar.shock;
}

// Like `diffuse`.
template <u32 processes, u32 index = 0, class... Arguments>
LOCKSTEP_INLINE auto reverse_diffusion(u32 process, Arguments&... arguments) {
  if constexpr (processes >> index == 1) {
    return reverse_process<Processes::At<index>>(arguments...);
  } else {
    if constexpr ((processes >> index) % 2 != 0) {
      if (process == index) return reverse_process<Processes::At<index>>(arguments...);
    }
    return reverse_diffusion<processes, index + 1>(process, arguments...);
  }
}

// Undoes add_interest. A step's interest is the rise of the rate's bridge.
template <class Real, class Own, class Held, class HeldByRate, class Sums>
LOCKSTEP_INLINE void reverse_interest(const AssetShape& shape, Real move_bar, const Own& own, const Held& held,
                                      const HeldByRate& held_by_rate, const Sums& sums) {
  constexpr AssetAdjoints at = {HullWhiteStep::dimensions};
  const auto credit = [&](u32 rate, Real interest_bar) {
    held_by_rate(rate).add(at.bridge_end(), interest_bar);
    held_by_rate(rate).add(at.bridge_start(), -interest_bar);
  };
  const Links& links = shape.links;
  if (links.earns != 0) credit(links.earns - 1, move_bar);
  if (links.forgoes != 0) credit(links.forgoes - 1, -move_bar);
  for (u32 k = 0; k != links.later_rates; ++k) {
    const u32 first = shape.links_sum() + links.loadings() + 2 * k;
    sums.number(first, move_bar * own(later_residual(k)));
    sums.number(first + 1, held.get(at.state(rate_excess)) * own(later_residual(k)));
  }
}

}  // namespace detail

// Returns the adjoint of `shock`. `held` has get, set and add for the path's AssetAdjoints, and `sums` is as for
// StepAdjoints. Without `has_bridge`, nothing reads the bridge. held_by_rate(rate) is like `held`, for a rate
// that is yet to be undone. A path with drivers has no adjoint.
template <u32 processes, class Real, u32 most_states, class Own, class Held, class HeldByRate, class Sums>
LOCKSTEP_INLINE Real reverse_step(const AssetShape& shape, const StepData& step,
                                  const AssetPath<Real, most_states>& before, const AssetPath<Real, most_states>& after,
                                  Real shock, const Own& own, bool has_bridge, const Held& held,
                                  const HeldByRate& held_by_rate, const Sums& sums) {
  const AssetAdjoints at = shape.adjoints();
  const auto take_bridge = [&](u32 which) {
    if (!has_bridge) return Real(0.0);
    const Real adjoint = held.get(which);
    held.set(which, Real(0.0));
    return adjoint;
  };
  AssetPath<Real, most_states> bar;
  bar.log_return = held.get(at.log_return());
  bar.bridge_start = take_bridge(at.bridge_start());
  bar.bridge_end = take_bridge(at.bridge_end());
  bar.bridge_variance = take_bridge(at.bridge_variance());
  bar.bridge_skew = take_bridge(at.bridge_skew());

  const Adjustments& adjustments = step_at<Adjustments, Real>(step.numbers + shape.adjustments_offset());
  if (shape.dividends && goes_ex_dividend(shape, step)) {
    const auto is_above_zero = -Format<Real>::moderate_exponent < after.log_return;
    const Real dividend_bar = select(is_above_zero, -(bar.log_return * exp(-after.log_return)), 0.0);
    sums.number(shape.dividend_sum(), dividend_bar);
    bar.log_return = select(is_above_zero, fma(dividend_bar, -adjustments.dividend, bar.log_return), 0.0);
  }
  if (shape.jumps) {
    const JumpStep& jump = step_at<JumpStep, Real>(step.numbers + shape.jumps_offset());
    const u32 first = shape.process.dimensions.normals;
    const Real for_count = own(first);
    if (const auto jumps = jump.first_threshold < for_count; any(jumps)) {
      const Real count = jump.count_of(for_count, step.tables);
      const Real size_bar = select(jumps, bar.log_return, 0.0);
      held.add(at.jump_mean(), size_bar * count);
      held.add(at.jump_vol(), size_bar * sqrt_moderate(count) * own(first + 1));
    }
  }
  if (has_bridge) bar.log_return = bar.log_return + bar.bridge_end;
  if (shape.quanto) {
    const Real inverse_deviation = inverse_root(max(after.bridge_variance, 1e-200));
    sums.number(shape.quanto_sum(), bar.log_return * after.bridge_variance * inverse_deviation);
    bar.bridge_variance = fma(bar.log_return * inverse_deviation, adjustments.quanto * 0.5, bar.bridge_variance);
  }

  detail::reverse_interest(shape, bar.log_return, own, held, held_by_rate, sums);

  const TakenStep<Real, most_states> taken = {
      .data = step,
      .before = before,
      .after = after,
      .shock = shifted_shock(shape.links, step.numbers + shape.links_offset(), shock, NoOthers<Real>()),
      .after_bar = bar,
      .has_bridge = has_bridge};
  const Real shock_bar = detail::reverse_diffusion<processes>(shape.process.index, taken, bar, own, held, sums);
  if (shape.links.is_shifted) sums.number(shape.links_sum(), shock_bar);
  return shock_bar;
}

}  // namespace lockstep
