// Values a netting set on the CPU, a panel at a time.
#pragma once

#include "engine/base/thread_pool.hpp"
#include "engine/cpu/walker.hpp"
#include "engine/plan/panel_task.hpp"

namespace lockstep {

// Fills the first rows of a tile's panels with what the batch's events output.
class PathRecorder {
 public:
  PathRecorder(const Batch& batch, const Stages& stages, Progress& progress)
      : walker_(batch, stages, tile_lanes, &progress) {}

  // The second panel of an antithetic tile starts `stride` numbers after the first.
  void record(u64 tile, double* panel, std::size_t stride);

 private:
  Walker walker_;
};

class CallRunner {
 public:
  explicit CallRunner(const Stages& stages) : stages_(stages) {}

  // Returns the code's outputs, which last until the next call.
  std::span<const Operand> run(const PanelProgram& program, const PanelCall& call, const double* panel, double* states);

 private:
  const Stages& stages_;
  Interpreter interpreter_;
  std::vector<Operand> outputs_;
};

PanelSums run_panels_on_cpu(const PanelWork& work, const Stages& stages, ThreadPool& threads, Progress& progress);

}  // namespace lockstep
