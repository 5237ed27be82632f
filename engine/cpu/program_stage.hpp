// The interpreter of payoff programs, for any lane type.
#pragma once

#include "engine/cpu/stages.hpp"
#include "models/asset.hpp"

namespace lockstep {

template <class Real>
struct ProgramStage {
  static constexpr u32 width = Lanes<Real>::width;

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
      case Op::draw: return row(frame.draws + (frame.draw_rows != nullptr ? frame.draw_rows[which] : which) * lanes);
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

  // Over the first `lanes`.
  static void run_instruction(const Instruction& instruction, const Operand* results, double* out, u32 lanes) {
    dispatch(instruction.op, [&]<Op op>() {
      const Operand a = results[instruction.operands[0]];
      const Operand b = operand_count(op) > 1 ? results[instruction.operands[1]] : a;
      const Operand c = operand_count(op) > 2 ? results[instruction.operands[2]] : a;
      double* const to = out;
      for (u32 i = 0, end = lanes; i < end; i += width)
        store(to + i, apply<op>(a.at<Real>(i), b.at<Real>(i), c.at<Real>(i)));
    });
  }

  static void interpret(const Frame& frame, const Invocation& call) {
    Operand* const results = call.results;
    double* vector = call.scratch;
    for (const u32 position : call.preamble) {
      const Instruction& instruction = call.instructions[position];
      if (instruction.op < Op::copy) {
        results[position] = input(frame, call, instruction.op, instruction.operands[0], vector);
      } else {
        run_instruction(instruction, results, vector, width);
        results[position] = {vector, 0};
      }
      vector += width;
    }
    for (const auto [position, is_state, row] : call.placements)
      results[position] = {(is_state ? call.states : call.scratch + call.first_row) + u64{row} * frame.lanes, ~0U};
    for (const auto [position, machine_code] : call.passes) {
      if (machine_code != nullptr) {
        machine_code(results, call.scratch, u64{frame.lanes} * sizeof(double));
      } else {
        run_instruction(call.instructions[position], results, const_cast<double*>(results[position].values),
                        frame.lanes);
      }
    }
  }
};

}  // namespace lockstep
