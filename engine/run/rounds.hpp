// Cuts a call's work into rounds that end with every tally complete, for a checkpoint or for a cluster. In a cluster,
// each rank takes a share of a round that goes with its speed in the round before.
#pragma once

#include "engine/run/processors.hpp"

namespace lockstep {

// Some rank ran out of memory, and all throw this at the same point. So they can go on together with less.
struct AgreedOutOfMemory : std::bad_alloc {};

class Rounds {
 public:
  Rounds(Processors& processors, Usage& usage, const Control& control);

  // Of the next round. It has no end where there is neither a checkpoint nor a cluster.
  WorkBudget budget() const;

  void run(std::span<const Work> work);

  // Work that was not counted at the start, in as many rounds as it takes. Throws AgreedOutOfMemory.
  void run_extra(const Work& work);

  // Takes a round's worth of the task's tiles from `done` on, and counts them in that. Throws AgreedOutOfMemory.
  PanelSums run_panels(const PanelTask& task, u64& done);

  // Gives a rank that has failed the chance to say so.
  void meet();

  // Sets each flag that any rank has set.
  void unite(std::span<std::int64_t> flags);

  // Counts the ranks, for the results.
  void finish();

 private:
  std::vector<Work> own_share(std::span<const Work> work) const;

  Processors& processors_;
  Usage& usage_;
  Cluster* cluster_;
  bool is_limited_;
  std::vector<Pace> paces_;  // of each rank
  double seconds_;           // that the next round should take
};

}  // namespace lockstep
