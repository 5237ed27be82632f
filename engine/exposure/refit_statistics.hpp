// What is summed over a few of a set's paths, to find how far each refit of its regressions moves its figures.
#pragma once

#include "engine/exposure/net_exposure.hpp"

namespace lockstep {

// A quantile moves by as much as the paths near it do, on average.
struct QuantileBand {
  double lowest, highest;
};

class RefitStatistics {
 public:
  // There are as many bands at each point, and perhaps none.
  RefitStatistics(const NetExposure& net, std::span<const std::vector<QuantileBand>> bands);

  // The programs are the trades', and then those of their refits.
  PanelTask task(std::span<const PanelProgram> programs) const;

  // Among the sums. Means move only under collateral. A band has the sum of its paths' moves, and their count.
  u32 word_of_mean(std::size_t point, u32 mean, u32 refit) const;
  u32 word_of_band(std::size_t point, u32 band, u32 refit) const;
  u32 word_of_count(std::size_t point, u32 band) const { return word_of_band(point, band, refits); }

 private:
  const NetExposure& net_;
  u32 mean_sums_, point_sums_;  // of each point
  PanelProgram program_;
};

}  // namespace lockstep
