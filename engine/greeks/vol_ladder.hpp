// An asset's vols as vega sees them: their range, and their expiries in order.
#pragma once

#include "engine/market/model_parameters.hpp"

namespace lockstep {

class VolLadder {
 public:
  // A vol without an expiry is one rung, with no name.
  struct Rung {
    std::string expiry;
    double time;
  };

  VolLadder(const AssetData& asset, const Clock& clock);

  // Of a fit's quotes, only those at the money count.
  double lowest() const { return lowest_; }
  double highest() const { return highest_; }

  const std::vector<Rung>& rungs() const { return rungs_; }

  bool minds_arbitrage() const { return minds_arbitrage_; }  // as a fit of parameters alone does not

  // How many of them, from the first, a trade that ends at `end` depends on.
  std::size_t rungs_used(double end) const;

  // Adds to the vols of the rungs from `first` up to `end`.
  std::function<void(AssetInputs&)> shift(std::size_t first, std::size_t end, double amount) const;

 private:
  double lowest_ = infinity(), highest_ = 0;
  std::vector<Rung> rungs_;
  std::vector<std::size_t> ranks_;  // of each expiry among the rungs, in the order of each_vol
  bool is_fitted_at_once_, minds_arbitrage_;
};

}  // namespace lockstep
