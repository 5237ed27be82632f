// The instructions of a payoff program, and what each one computes. Truth is 1 and falsehood 0.
#pragma once

#include "models/common/brownian_bridge.hpp"
#include "numerics/normal.hpp"

namespace lockstep {

enum class Op : u32 {
  // Inputs. The first operand says which one.
  literal,   // its operand is the high word of a double: see literal_value
  constant,  // the same at every time of an event
  column,    // one value for each time of an event
  state,
  draw,  // a normal of the payoff's own
  spot,  // of an asset, like all from here to bridge_skew
  log_spot,
  current_spot,  // the spot itself, where `spot` would read a fixing in its place
  growth,
  log_return,
  model_state,  // its operand is a ModelState
  bridge_start,
  bridge_end,
  bridge_variance,
  bridge_skew,
  // One operand.
  copy,
  negate,
  abs,
  round,  // to the nearest whole number
  sqrt,
  exp,
  log,
  normal_cdf,
  // Two.
  add,
  subtract,
  multiply,
  divide,
  min,
  max,
  less,
  less_equal,
  equal,
  // Three.
  fma,
  select,
  within,  // the first lies from the second to the third
  blend,   // a select whose condition may lie between 0 and 1
  chain,   // an FMA that a first operand of 0 masks
  barrier_survival,
  corridor_survival,
};

// One of the states of an asset's model.
struct ModelState {
  u32 asset, index;

  static LOCKSTEP_INLINE constexpr ModelState of(u32 operand) { return {operand & 0xffff, operand >> 16}; }
  LOCKSTEP_INLINE constexpr u32 operand() const { return index << 16 | asset; }
};

LOCKSTEP_INLINE double literal_value(u32 operand) { return from_words(operand, 0); }

LOCKSTEP_INLINE constexpr int operand_count(Op op) {
  return int{op >= Op::copy} + int{op >= Op::add} + int{op >= Op::fma};
}

// One that differs from path to path, other than a state.
LOCKSTEP_INLINE constexpr bool is_random_input(Op op) { return op == Op::draw || (op >= Op::growth && op < Op::copy); }

LOCKSTEP_INLINE constexpr bool is_comparison(Op op) { return op >= Op::less && op <= Op::equal; }

template <class Real>
LOCKSTEP_INLINE auto is_within(Real x, Real low, Real high) {
  return low <= x && x <= high;
}

template <Op op, class Real>
LOCKSTEP_INLINE Real apply(Real a, [[maybe_unused]] Real b = 0.0, [[maybe_unused]] Real c = 0.0) {
  if constexpr (op == Op::copy) return a;
  if constexpr (op == Op::negate) return -a;
  if constexpr (op == Op::abs) return abs(a);
  if constexpr (op == Op::round) return nearest_whole(a);
  if constexpr (op == Op::sqrt) return sqrt(a);
  if constexpr (op == Op::exp) return exp(a);
  if constexpr (op == Op::log) return log(a);
  if constexpr (op == Op::normal_cdf) return normal_cdf(a);
  if constexpr (op == Op::add) return a + b;
  if constexpr (op == Op::subtract) return a - b;
  if constexpr (op == Op::multiply) return a * b;
  if constexpr (op == Op::divide) return a / b;
  if constexpr (op == Op::min) return min(a, b);
  if constexpr (op == Op::max) return max(a, b);
  if constexpr (op == Op::less) return select(a < b, 1.0, 0.0);
  if constexpr (op == Op::less_equal) return select(a <= b, 1.0, 0.0);
  if constexpr (op == Op::equal) return select(a == b, 1.0, 0.0);
  if constexpr (op == Op::fma) return fma(a, b, c);
  if constexpr (op == Op::select) return select(a == 0.0, c, b);
  if constexpr (op == Op::within) return select(is_within(a, b, c), 1.0, 0.0);
  if constexpr (op == Op::blend) {
    const Real mixed = fma(a, b - c, c);
    return select(is_finite(mixed) && a < 1.0, mixed, select(a < 0.5, c, b));
  }
  if constexpr (op == Op::chain) return select(a == 0.0, c, fma(a, b, c));
  if constexpr (op == Op::barrier_survival) return barrier_survival(a, b, c);
  if constexpr (op == Op::corridor_survival) return corridor_survival(a, b, c);
}

// Calls visitor.operator()<op>() for an op that is not an input.
template <Op candidate = Op::copy, class Visitor>
LOCKSTEP_INLINE auto dispatch(Op op, const Visitor& visitor) {
  if constexpr (candidate != Op::corridor_survival) {
    if (op != candidate) return dispatch<static_cast<Op>(static_cast<u32>(candidate) + 1)>(op, visitor);
  }
  return visitor.template operator()<candidate>();
}

// Instructions run in order, and an operand is the position of an earlier one.
struct Instruction {
  static constexpr u32 none = ~0U;

  Op op;
  u32 operands[3];
  u32 stores = none;  // the state variable that takes the result; no later instruction reads its old value
};

}  // namespace lockstep
