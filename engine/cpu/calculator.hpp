// Runs a code that reads no asset on one tile of states.
#pragma once

#include "engine/cpu/routine.hpp"
#include "engine/cpu/rows.hpp"
#include "engine/cpu/stages.hpp"

namespace lockstep {

class Calculator {
 public:
  Calculator(const Code& code, std::size_t states, const Stages& stages)
      : code_(code),
        routine_(code),
        stages_(stages),
        states_(states, tile_lanes),
        scratch_(routine_.scratch_size(tile_lanes)),
        results_(code.instructions.size()),
        outputs_(code.outputs.size()) {}

  double* state(std::size_t index) { return states_[index]; }

  // Returns the code's outputs.
  const Operand* run(const double* constants, const double* columns) {
    stages_.doubles.interpret({.lanes = tile_lanes, .scratch = scratch_.data(), .results = results_.data()},
                              {routine_.view(), constants, columns, states_[0]});
    for (std::size_t i = 0; i < outputs_.size(); ++i) outputs_[i] = results_[code_.outputs[i]];
    return outputs_.data();
  }

 private:
  const Code& code_;
  Routine routine_;
  const Stages& stages_;
  Rows states_;
  AlignedVector<double> scratch_;
  std::vector<Operand> results_, outputs_;
};

}  // namespace lockstep
