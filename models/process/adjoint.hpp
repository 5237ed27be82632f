// The adjoint of a process's step. A name that ends in _bar is the derivative of the path's value by that quantity.
//
// A model gets it from its own `advance`, run on the forward-mode lane once for each input. A model that brings a
// faster one specialises Adjoint, and tests/models/adjoint_test.cpp compares the two.
#pragma once

#include "models/process/process.hpp"
#include "numerics/dual.hpp"

namespace lockstep {

// A step that has been taken.
template <class Real, u32 most_states>
struct TakenStep {
  using Path = AssetPath<Real, most_states>;

  StepData data;
  const Path& before;  // its states and, if the process is local, its log return
  const Path& after;   // its states
  Real shock;
  const Path& after_bar;  // its log return, its states and, with `has_bridge`, its bridge's variance and skew
  bool has_bridge;
};

// The adjoints of a step's inputs. Those of its market numbers and tables go to a `sums` object instead, which has
// number(index, adjoint) and cell(table, position, level's adjoint, slope's adjoint).
template <class Real, class Step>
struct StepAdjoints {
  Real log_return;  // given as that of a step which only adds to it; a local step adds the rest
  Real shock;
  Real states[Step::dimensions.states + 1];
  Real parameters[Step::dimensions.parameters + 1];
};

namespace detail {

template <u32... indices>
struct Indices {};

template <u32 count, u32... indices>
struct Counting : Counting<count - 1, count - 1, indices...> {};

template <u32... indices>
struct Counting<0, indices...> {
  using Type = Indices<indices...>;
};

// It initialises one member of a step, which is a number or a position in the tables.
template <class Real>
struct StepNumber {
  double value, slope;
  bool varies;

  LOCKSTEP_INLINE operator Dual<Real>() const { return {value, slope, varies}; }
  LOCKSTEP_INLINE operator u64() const { return bits_of(value); }
};

}  // namespace detail

// The derivative of the path's value along that of a step which has been taken again on the forward-mode lane.
template <class Real, u32 most_states, u32 states>
LOCKSTEP_INLINE Real slope_of_value(const TakenStep<Real, most_states>& taken,
                                    const AssetPath<Dual<Real>, states>& path) {
  const auto& bar = taken.after_bar;
  Dual<Real> value = Dual<Real>(0.0).plus(bar.log_return, path.log_return);
  LOCKSTEP_UNROLL
  for (u32 k = 0; k != states; ++k) value = value.plus(bar.states[k], path.states[k]);
  if (!taken.has_bridge) return value.slope;
  return value.plus(bar.bridge_variance, path.bridge_variance).plus(bar.bridge_skew, path.bridge_skew).slope;
}

template <class Step>
struct ForwardModeAdjoint {
  static constexpr bool is_forward_mode = true;
  static constexpr u32 numbers = size_in_doubles<Step>;
  static constexpr u32 slope_numbers = Step::dimensions.parameters * numbers;  // by parameter, then number

  template <class Real, u32 most_states, class Own, class Sums>
  static LOCKSTEP_INLINE void reverse(const TakenStep<Real, most_states>& taken, const Own& own,
                                      StepAdjoints<Real, Step>& bar, const Sums& sums) {
    Real by_input[inputs];
    derive_all(taken, own, by_input, typename detail::Counting<inputs>::Type());
    if (Step::dimensions.is_local)
      bar.log_return = bar.log_return + (by_input[log_return] - taken.after_bar.log_return);
    bar.shock = by_input[shock];
    LOCKSTEP_UNROLL
    for (u32 i = first_state; i != first_number; ++i) bar.states[i - first_state] = by_input[i];
    LOCKSTEP_UNROLL
    for (u32 i = first_number; i != first_parameter; ++i) sums.number(i - first_number, by_input[i]);
    LOCKSTEP_UNROLL
    for (u32 i = first_parameter; i != inputs; ++i) bar.parameters[i - first_parameter] = by_input[i];
  }

 private:
  // The inputs, in order.
  static constexpr u32 log_return = 0;
  static constexpr u32 shock = 1;
  static constexpr u32 first_state = 2;
  static constexpr u32 first_number = first_state + Step::dimensions.states;
  static constexpr u32 first_parameter = first_number + Step::dimensions.market_numbers;
  static constexpr u32 inputs = first_parameter + Step::dimensions.parameters;

  template <class Real, u32 most_states, class Own, u32... input>
  static LOCKSTEP_INLINE void derive_all(const TakenStep<Real, most_states>& taken, const Own& own, Real* by_input,
                                         detail::Indices<input...> /*all*/) {
    ((by_input[input] = derive<input>(taken, own, typename detail::Counting<numbers>::Type())), ...);
  }

  template <u32 input, class Real>
  static LOCKSTEP_INLINE detail::StepNumber<Real> step_number(const StepData& data, u32 index) {
    if constexpr (input >= first_parameter) {
      return {data.numbers[index], data.slopes[(input - first_parameter) * numbers + index], true};
    } else {
      return {data.numbers[index], 1, input == first_number + index};
    }
  }

  // The derivative of the path's value by one input.
  template <u32 input, class Real, u32 most_states, class Own, u32... number>
  static LOCKSTEP_INLINE Real derive(const TakenStep<Real, most_states>& taken, const Own& own,
                                     detail::Indices<number...> /*all*/) {
    using Lane = Dual<Real>;
    constexpr u32 states = Step::dimensions.states;
    const WithNumber<Step, Lane> step = {step_number<input, Real>(taken.data, number)...};
    AssetPath<Lane, states> path;
    path.log_return = Step::dimensions.is_local ? Lane(taken.before.log_return, 1.0, input == log_return) : Lane(0.0);
    LOCKSTEP_UNROLL
    for (u32 k = 0; k != states; ++k) path.states[k] = {taken.before.states[k], 1.0, input == first_state + k};
    step.advance(
        path, Lane(taken.shock, 1.0, input == shock), [&](u32 k) { return Lane::constant(own(k)); }, taken.data.tables);
    return slope_of_value(taken, path);
  }
};

template <class Step>
struct Adjoint : ForwardModeAdjoint<Step> {
  static_assert(!Step::dimensions.has_table, "the forward-mode lane does not reach tables, so write this adjoint");
};

}  // namespace lockstep
