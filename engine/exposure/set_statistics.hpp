// What is summed and counted over a set's paths: its profile's means and quantiles, and its trades' shares.
#pragma once

#include "engine/exposure/net_exposure.hpp"

namespace lockstep {

class SetStatistics {
 public:
  // `shares` is the number of trades whose shares of the CVA are wanted, and `is_profiled` whether quantiles are.
  SetStatistics(const NetExposure& net, std::size_t shares, bool is_profiled);

  PanelTask task(std::span<const PanelProgram> trades) const;

  // Among the sums.
  static u32 first_word(std::size_t point, u32 mean);
  u32 first_word_of_share(std::size_t trade) const;

 private:
  void add_means(std::size_t point);
  void add_rows(std::size_t point);

  const NetExposure& net_;
  std::size_t shares_;
  bool is_profiled_;
  PanelProgram program_;
};

}  // namespace lockstep
