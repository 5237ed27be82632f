// Runs codes on one thread. A code that has run for long enough to repay that is compiled to machine code.
#pragma once

#include <map>

#include "engine/cpu/routine.hpp"
#include "engine/cpu/rows.hpp"

namespace lockstep {

class Interpreter {
 public:
  // In instructions times lanes, which take about 0.3 ms. Compiling takes a tenth of that.
  static constexpr u64 usual_patience = u64{1} << 20;

  explicit Interpreter(u64 patience = usual_patience) : patience_(patience) {}

  // A code must outlive it, and always have the same stages.
  void run(const WalkStages& stages, const Frame& frame, const Code& code, const double* constants,
           const double* columns, double* states);

  Operand result(u32 root) const { return results_[root]; }  // of the code that ran last

 private:
  struct Known {
    Routine routine;
    u64 work = 0;
  };

  u64 patience_;
  std::map<const Code*, Known> known_;
  AlignedVector<double> scratch_;
  std::vector<Operand> results_;
};

}  // namespace lockstep
