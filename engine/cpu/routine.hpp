// Lays a code out for the CPU: its passes over the rows, and where each result is kept.
#pragma once

#include "engine/cpu/stages.hpp"
#include "engine/cpu/x86.hpp"
#include "engine/program/payoff.hpp"

namespace lockstep {

// The code must outlive it.
class Routine {
 public:
  enum class Form { interpreted, compiled };

  // A compiled one has machine code for its runs of cheap instructions. The stages must have a size of register.
  Routine(const Code& code, const WalkStages& stages, Form form);

  bool can_run() const { return is_runnable_; }  // unless the system refused its machine code
  std::size_t scratch_size(u32 lanes) const { return first_row_ + std::size_t{rows_} * lanes; }

  Invocation invocation(const double* constants, const double* columns, double* states, double* scratch,
                        Operand* results) const;

 private:
  using Runs = std::vector<std::span<const u32>>;  // the instructions of each pass

  Runs cut_into_passes(Form form, std::vector<u32>& body);  // which point into that
  void place_results(const Runs& runs);
  void compile(const Runs& runs, const WalkStages& stages);

  const Code* code_;
  std::vector<u32> preamble_;
  std::vector<bool> is_uniform_;  // the same in every lane
  std::vector<Placement> placements_;
  std::vector<Pass> passes_;
  u64 first_row_ = 0;
  u32 rows_ = 0;
  x86::ExecutablePages machine_code_;
  bool is_runnable_ = true;
};

}  // namespace lockstep
