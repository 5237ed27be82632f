// How fast a GPU should run a batch, from its clock and its arithmetic units. This sizes launches and chooses the
// device, and so cannot change a result.
#pragma once

#include "engine/plan/work.hpp"

namespace lockstep {

struct GpuRates {
  u32 multiprocessors = 0;
  double clock = 0;  // cycles a second
  // The instructions that a multiprocessor takes in a cycle. For doubles that is 64 on an H100, and 2 on a GeForce.
  u32 single_lanes = 0, double_lanes = 0;
  bool has_watchdog = false;  // it drives a display, so a kernel that runs for seconds is killed

  // In plain double precision.
  Pace pace() const;

  // From the first launch to the last result.
  double seconds(std::span<const Work> work) const;
  double seconds(const Batch& batch, double cost) const;

  // Of one tile, which is the least that a launch can be.
  double shortest_seconds(const Batch& batch) const;

  // What a launch should cost, and how many of the batch's tiles it should have if so many streams run at once.
  double launch_cost() const;
  u64 launch_tiles(const Batch& batch, u32 streams) const;
};

}  // namespace lockstep
