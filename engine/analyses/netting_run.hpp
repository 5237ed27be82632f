// Simulates one netting set on one market.
#pragma once

#include "engine/analyses/base_run.hpp"
#include "engine/exposure/set_statistics.hpp"
#include "engine/run/runner.hpp"

namespace lockstep {

struct FailedSet {
  std::vector<Fault> faults;
};

// In the reporting currency.
struct SetEstimates {
  // Today, and at each of the exposure's times.
  using Means = std::array<LinearCombination, static_cast<std::size_t>(ExposureMean::count)>;
  std::vector<Means> means;
  double life = 0;
  u64 paths = 0;

  // Only the job's own market has these.
  std::vector<std::vector<Figure>> quantiles;  // likewise for each point, where anything can be owed
  std::vector<NettedTrade> trades;
  std::vector<std::string> warnings;

  const LinearCombination& mean(std::size_t point, ExposureMean which) const {
    return means[point].at(static_cast<std::size_t>(which));
  }

  // The DVA is that of the other side, with our own credit.
  LinearCombination expected_loss(const CreditCurve& credit, std::span<const double> times, bool is_own = false) const;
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
