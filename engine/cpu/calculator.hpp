// Runs a code that reads no asset on one tile of states.
#pragma once

#include "engine/cpu/interpreter.hpp"

namespace lockstep {

class Calculator {
 public:
  Calculator(const Code& code, std::size_t states, const Stages& stages, u64 patience = Interpreter::usual_patience)
      : code_(code),
        stages_(stages),
        interpreter_(patience),
        states_(states, tile_lanes),
        outputs_(code.outputs.size()) {}

  double* state(std::size_t index) { return states_[index]; }

  // Returns the code's outputs.
  const Operand* run(const double* constants, const double* columns) {
    interpreter_.run(stages_.doubles, {.lanes = tile_lanes}, code_, constants, columns, states_[0]);
    for (std::size_t i = 0; i < outputs_.size(); ++i) outputs_[i] = interpreter_.result(code_.outputs[i]);
    return outputs_.data();
  }

 private:
  const Code& code_;
  const Stages& stages_;
  Interpreter interpreter_;
  Rows states_;
  std::vector<Operand> outputs_;
};

}  // namespace lockstep
