// Both forms of a routine give the same bits, so it does not matter when one takes over.
#include "engine/cpu/interpreter.hpp"

namespace lockstep {

void Interpreter::run(const WalkStages& stages, const Frame& frame, const Code& code, const double* constants,
                      const double* columns, double* states) {
  auto found = known_.find(&code);
  if (found == known_.end()) {
    found = known_.emplace(&code, Known{{code, stages, Routine::Form::interpreted}}).first;
    results_.resize(std::max(results_.size(), code.instructions.size()));
  }
  auto& [routine, work] = found->second;
  if (work <= patience_ && (work += code.instructions.size() * frame.lanes) > patience_ && stages.register_bytes != 0) {
    if (Routine compiled(code, stages, Routine::Form::compiled); compiled.can_run()) routine = std::move(compiled);
  }
  if (const std::size_t size = routine.scratch_size(frame.lanes); size > scratch_.size()) scratch_.resize(size);
  stages.interpret(frame, routine.invocation(constants, columns, states, scratch_.data(), results_.data()));
}

}  // namespace lockstep
