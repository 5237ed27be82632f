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

// Of a literal or a constant.
inline Expr given_number(const Instruction& instruction, const Event& event) {
  const u32 which = instruction.operands[0];
  return instruction.op == Op::literal ? Expr::literal(literal_value(which)) : Expr((*event.constants)[which]);
}

// Of one instruction, worked out from the inputs that it needs. input(op, which) gives each that is not a number.
template <class Input>
Expr value_of(const Event& event, u32 position, const Input& input) {
  const std::vector<Instruction>& instructions = event.code->instructions;
  std::vector<bool> is_needed(position + 1);
  is_needed[position] = true;
  for (u32 i = position + 1; i-- > 0;) {
    for (int k = 0; is_needed[i] && k < operand_count(instructions[i].op); ++k)
      is_needed[instructions[i].operands[k]] = true;
  }
  std::vector<Expr> results(position + 1, 0);
  for (u32 i = 0; i <= position; ++i) {
    if (!is_needed[i]) continue;
    const Op op = instructions[i].op;
    const auto [a, b, c] = operands_of(instructions[i], results);
    if (operand_count(op) > 0) {
      results[i] = Expr::of(op, a, b, c);
    } else {
      results[i] = op <= Op::constant ? given_number(instructions[i], event) : input(op, instructions[i].operands[0]);
    }
  }
  return results.back();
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
      results.push_back(given_number(instruction, event));
    } else if (operand_count(instruction.op) == 0) {
      results.push_back(recorder.input(instruction.op, which));
    } else {
      results.push_back(Expr::of(instruction.op, operands[0], operands[1], operands[2]));
    }
  }
  return results;
}

}  // namespace lockstep
