// The stages that move assets and run programs, for any lane type.
#pragma once

#include "engine/cpu/stages.hpp"
#include "models/asset.hpp"

namespace lockstep {

template <class Real>
struct PathStages {
  static constexpr u32 width = Lanes<Real>::width;

  static void fill(double* row, double value, u32 lanes) {
    for (u32 i = 0; i < lanes; i += width) store(row + i, given<Real>(value));
  }

  static void correlate(const double* factor, u32 asset, const double* const* independent, double* shocks, u32 lanes) {
    for (u32 i = 0; i < lanes; i += width) {
      const auto normal = [&](u32 other) { return load<Real>(independent[other] + i); };
      store(shocks + i, lockstep::correlate<Real>(factor, asset, normal));
    }
  }

  // Each process has a loop of its own, and a leaner one for the usual asset, which only diffuses.
  template <u32 process = 0>
  static void advance(const ForwardStep& task) {
    const AssetShape& shape = task.shape;
    if (shape.process.index == process) {
      if (shape.jumps || shape.dividends || shape.quanto || task.keeps_bridge) return advance_as<process, false>(task);
      return advance_as<process, true>(task);
    }
    if constexpr (process + 1 < Processes::size) advance<process + 1>(task);
  }

  template <u32 process, bool only_diffuses>
  [[gnu::noinline]] static void advance_as(const ForwardStep& given_task) {
    constexpr u32 states = Processes::At<process>::dimensions.states;
    const ForwardStep task = given_task;  // so that the compiler sees that no store changes it
    AssetShape shape = only_diffuses ? AssetShape() : task.shape;
    shape.process = ProcessShape::of<Processes, process>();
    const u64 lanes = task.lanes;
    for (u64 i = 0; i < lanes; i += width) {
      const auto row = [&](u64 which) { return task.rows + which * lanes + i; };
      AssetPath<Real, states> path;
      LOCKSTEP_UNROLL
      for (u32 k = 0; k <= states; ++k) path[k] = load<Real>(row(log_return_row + k));
      const auto normal = [&](u64 k) { return load<Real>(task.own + k * lanes + i); };
      lockstep::advance<1U << process>(shape, task.step, path, load<Real>(task.shocks + i), normal);
      LOCKSTEP_UNROLL
      for (u32 k = 0; k <= states; ++k) store(row(log_return_row + k), path[k]);
      if (only_diffuses || !task.keeps_bridge) continue;
      store(row(bridge_start_row), path.bridge_start);
      store(row(bridge_end_row), path.bridge_end);
      store(row(bridge_variance_row), path.bridge_variance);
      store(row(bridge_skew_row), path.bridge_skew);
    }
  }

  static void clear_outside(const double* row, const double* range, double* flags, u32 lanes) {
    const Real low = given<Real>(range[0]);
    const Real high = given<Real>(range[1]);
    for (u32 i = 0; i < lanes; i += width)
      store(flags + i, load<Real>(flags + i) * apply<Op::within>(load<Real>(row + i), low, high));
  }

  static LOCKSTEP_INLINE Operand input(const Frame& frame, const Invocation& call, Op op, u64 which, double* spare) {
    const u64 lanes = frame.lanes;
    const auto row = [](const double* values) { return Operand{values, ~0U}; };
    const ModelState state = ModelState::of(static_cast<u32>(which));  // for other inputs, its asset is the operand
    const auto asset = [&](u64 part) { return frame.assets[state.asset] + part * lanes; };
    const auto repeated = [&](Real value) {
      store(spare, value);
      return Operand{spare, 0};
    };
    switch (op) {
      case Op::literal: return repeated(literal_value(static_cast<u32>(which)));
      case Op::constant: return repeated(given<Real>(call.constants[which]));
      case Op::column: return repeated(given<Real>(call.columns[which]));
      case Op::state: return row(call.states + which * lanes);
      case Op::draw: return row(frame.draws + which * lanes);
      case Op::log_spot: return repeated(given<Real>(frame.spots[which].log_spot));
      case Op::log_return: return row(asset(log_return_row));
      case Op::model_state: return row(asset(log_return_row + 1 + state.index));
      case Op::bridge_start: return row(asset(bridge_start_row));
      case Op::bridge_end: return row(asset(bridge_end_row));
      case Op::bridge_variance: return row(asset(bridge_variance_row));
      case Op::bridge_skew: return row(asset(bridge_skew_row));
      case Op::growth: break;
      default: return repeated(given<Real>(frame.spots[which].spot));
    }
    double* growths = asset(growth_row);
    if (!frame.grown[which]) {
      const AssetShape shape = frame.layouts[which].shape;
      const double* log_returns = asset(log_return_row);
      for (u32 i = 0; i < lanes; i += width) store(growths + i, growth(shape, load<Real>(log_returns + i)));
      frame.grown[which] = true;
    }
    return row(growths);
  }

  // What is the same in every lane is worked out for one vector only, unless it `fills` its row.
  template <class Function>
  static LOCKSTEP_INLINE Operand map_rows(Operand a, Operand b, Operand c, double* out, u32 lanes, bool fills,
                                          const Function& function) {
    const u32 index_mask = fills ? ~0U : a.index_mask | b.index_mask | c.index_mask;
    const u32 count = index_mask != 0 ? lanes : width;
    for (u32 i = 0; i < count; i += width) store(out + i, function(a.at<Real>(i), b.at<Real>(i), c.at<Real>(i)));
    return {out, index_mask};
  }

  template <Op op>
  static LOCKSTEP_INLINE Operand compute(const Frame& frame, const Invocation& call, const Instruction& instruction,
                                         double* out, bool fills) {
    const Operand a = frame.results[instruction.operands[0]];
    if constexpr (may_be_outer(op)) {
      if (const Instruction& inner = call.instructions[instruction.operands[1]]; inner.slot == Instruction::none) {
        return dispatch(inner.op, [&]<Op inner_op>() LOCKSTEP_INLINE_LAMBDA -> Operand {
          if constexpr (!is_fusible(op, inner_op))
            __builtin_unreachable();
          else
            return map_rows(
                a, frame.results[inner.operands[0]], frame.results[inner.operands[1]], out, frame.lanes, fills,
                [](Real x, Real y, Real z) LOCKSTEP_INLINE_LAMBDA { return apply<op>(x, apply<inner_op>(y, z)); });
        });
      }
    }
    const Operand b = operand_count(op) > 1 ? frame.results[instruction.operands[1]] : a;
    const Operand c = operand_count(op) > 2 ? frame.results[instruction.operands[2]] : a;
    return map_rows(a, b, c, out, frame.lanes, fills,
                    [](Real x, Real y, Real z) LOCKSTEP_INLINE_LAMBDA { return apply<op>(x, y, z); });
  }

  static void interpret(const Frame& frame, const Invocation& call) {
    for (u64 n = 0; n < call.count; ++n) {
      const Instruction& instruction = call.instructions[n];
      if (instruction.slot == Instruction::none) continue;
      double* out = frame.temporaries + u64{instruction.slot} * frame.lanes;
      if (instruction.op < Op::copy) {
        frame.results[n] = input(frame, call, instruction.op, instruction.operands[0], out);
        continue;
      }
      const bool stores = instruction.stores != Instruction::none;
      if (stores) out = call.states + u64{instruction.stores} * frame.lanes;
      frame.results[n] =
          dispatch(instruction.op, [&]<Op op>() { return compute<op>(frame, call, instruction, out, stores); });
    }
  }
};

}  // namespace lockstep
