// A netting set's codes as the GPU's interpreter takes them: see engine/cuda/kernel/panel_launch.hpp.
#pragma once

#include "engine/cuda/kernel/panel_launch.hpp"
#include "engine/plan/panel_task.hpp"

namespace lockstep {

struct PanelCode {
  explicit PanelCode(const PanelTask& task);

  std::vector<const PanelProgram*> programs;  // whose numbers and rows are to follow one another
  std::vector<PanelCall> calls;
  std::vector<u32> first_calls = {0};
  std::vector<MicroOp> ops;
  u32 number_count = 0, row_count = 0;
  u32 slots = 0;  // that a thread needs
};

}  // namespace lockstep
