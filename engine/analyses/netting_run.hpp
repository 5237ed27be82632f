// Simulates one netting set on one market.
#pragma once

#include "engine/analyses/base_run.hpp"
#include "engine/analyses/set_estimates.hpp"
#include "engine/run/runner.hpp"

namespace lockstep {

struct FailedSet {
  std::vector<Fault> faults;
};

// Of one simulation, before that has been planned. The progress must expect this of each.
inline double rough_cost(const BookedSet& set, const ExposureTerms& terms) {
  return 4 * static_cast<double>((set.trades.size() + 4) * terms.times.size()) *
         static_cast<double>(terms.sampling.paths());
}

// None of the set's rows has failed. Without a move, it is on the job's own market. Throws FailedSet.
SetEstimates simulate_set(const BaseRun& base, const BookedSet& set, Runner& runner,
                          const std::optional<Move>& move = {}, Shift shift = {});

}  // namespace lockstep
