// The dual upper bound of Andersen and Broadie (2004), by nested simulation.
#pragma once

#include "engine/base/progress.hpp"
#include "engine/cpu/stages.hpp"
#include "engine/exercise/ruled_trade.hpp"
#include "engine/plan/work.hpp"
#include "lockstep/results.hpp"

namespace lockstep {

struct UpperBoundHost {
  std::function<void(const Work&)> run;
  std::function<void(const std::function<void()>&)> within_memory;  // runs what each rank does for itself
  std::function<void()> note;                                       // called as `gaps` grows
  std::vector<double>& gaps;                                        // of the outer pairs that are done
  Progress& progress;
};

// What the rule leaves behind, at most, for one unit of a right that only one party has.
Figure duality_gap(const BookedTrade& trade, const MarketData& market, const Rule& rule, const Stages& stages,
                   const UpperBoundHost& host);

}  // namespace lockstep
