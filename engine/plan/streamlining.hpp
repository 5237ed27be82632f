// Rewrites a batch's payoffs for a run that wants only their values or adjoints, and finds when its paths are over.
#pragma once

#include <deque>

#include "engine/plan/plan.hpp"

namespace lockstep {

class Streamlined {
 public:
  // The batch has its draws and its cost. Its pool takes the new codes.
  Streamlined(std::span<const Family> families, const PathSpec& paths, const MarketData& market, bool is_sweep,
              Batch& batch);

  std::span<const Family> families() const { return families_; }
  const Payoff& unfolded() const { return unfolded_; }  // of a sweep: it still has derivatives by the spots
  const Ending& ending() const { return ending_; }      // of all families together, by the batch's states

 private:
  std::deque<Payoff> payoffs_;  // the first of each family, whose events serve the others
  std::vector<Family> families_;
  Payoff unfolded_;
  Ending ending_;
};

}  // namespace lockstep
