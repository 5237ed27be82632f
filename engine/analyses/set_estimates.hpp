// What one simulation of a netting set finds, in the reporting currency.
#pragma once

#include "engine/analyses/binned_sums.hpp"
#include "engine/exposure/refit_statistics.hpp"
#include "engine/exposure/set_statistics.hpp"

namespace lockstep {

struct SetEstimates {
  // Today, and at each of the exposure's times.
  std::vector<std::array<LinearCombination, exposure_means>> means;
  double life = 0;
  u64 paths = 0;

  // Only the job's own market has these.
  std::vector<std::vector<Figure>> quantiles;  // likewise for each point, where anything can be owed
  std::vector<NettedTrade> trades;
  std::vector<std::string> warnings;

  const LinearCombination& mean(std::size_t point, ExposureMean which) const {
    return means[point].at(static_cast<std::size_t>(which));
  }

  LinearCombination cva(const CreditCurve& counterparty, std::span<const double> times) const;
  LinearCombination dva(const CreditCurve& own, std::span<const double> times) const;
};

// The sums of a set's refits, which only a set with a regression has.
struct RefitSums {
  const RefitStatistics& statistics;
  BinnedSums sums;
};

// Fills in the means, and the quantiles at some levels. Their errors count the refits.
void read_profile(const NetExposure& net, const BinnedSums& sums, const RefitSums* refitted,
                  std::span<const double> levels, SetEstimates& estimates);

}  // namespace lockstep
