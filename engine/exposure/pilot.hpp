// A netting set's first training paths, on the CPU. They show what each regression should look at, and where.
#pragma once

#include "engine/cpu/panels.hpp"
#include "engine/exposure/recorded_paths.hpp"

namespace lockstep {

// A value for each of some of the pilot's paths.
using PilotRow = std::vector<double>;

class Pilot {
 public:
  Pilot(const RecordedPaths& paths, const Stages& stages, Progress& progress);

  // One program's calls, in order. Each thread needs its own.
  class Run {
   public:
    Run(const Pilot& pilot, u32 states);

    std::vector<PilotRow> outputs_of(const PanelProgram& program, const PanelCall& call);

   private:
    const Pilot& pilot_;
    CallRunner runner_;
    Rows states_;  // of each panel
  };

 private:
  const Stages& stages_;
  Progress& progress_;
  std::size_t panel_count_, panel_size_;
  AlignedVector<double> panels_;
};

}  // namespace lockstep
