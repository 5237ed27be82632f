// From the sums and the counts of a netting set's paths to estimates with their errors.
#pragma once

#include "engine/greeks/linear_combination.hpp"
#include "engine/plan/panel_task.hpp"

namespace lockstep {

class BinnedSums {
 public:
  // The sums are of amounts in this unit.
  BinnedSums(const PanelTask& task, const PanelSums& sums, double unit);

  double value(u32 first_word) const;  // of a mean
  LinearCombination mean(u32 first_word, std::span<const double> more_noise = {}) const;

  // Of one of the counted rows. The error is that of independent paths.
  Figure quantile(std::size_t row, double level) const;

 private:
  double part_of(const i64* digits) const { return FixedSum::value(digits) / paths_ * unit_; }

  const PanelSums& sums_;
  double unit_;
  bool are_random_;
  double paths_;
  std::vector<double> bin_shares_;  // of the paths, for each bin that has any
};

}  // namespace lockstep
