// Records a code again, so that it can be changed on the way.
#pragma once

#include <array>

#include "engine/program/expr.hpp"

namespace lockstep {

using Operands = std::array<Expr, 3>;

inline Operands operands_of(const Instruction& instruction, const std::vector<Expr>& results) {
  Operands operands = {0, 0, 0};
  for (int k = 0; k < operand_count(instruction.op); ++k) operands.at(k) = results[instruction.operands[k]];
  return operands;
}

// Returns each instruction's result. replace(position, operands) may give another.
template <class Replace>
std::vector<Expr> replay(const Event& event, Recorder& recorder, const Replace& replace) {
  std::vector<Expr> results;
  for (const Instruction& instruction : event.code->instructions) {
    const u32 which = instruction.operands[0];
    const Operands operands = operands_of(instruction, results);
    if (const std::optional<Expr> other = replace(results.size(), operands)) {
      results.push_back(*other);
    } else if (instruction.op == Op::literal || instruction.op == Op::constant) {
      results.push_back(instruction.op == Op::literal ? Expr::literal(literal_value(which))
                                                      : Expr((*event.constants)[which]));
    } else if (operand_count(instruction.op) == 0) {
      results.push_back(recorder.input(instruction.op, which));
    } else {
      results.push_back(Expr::of(instruction.op, operands[0], operands[1], operands[2]));
    }
  }
  return results;
}

}  // namespace lockstep
