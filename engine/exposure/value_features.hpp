// What a regression for a trade's value may look at on a path, in order of importance. Its pilot chooses among these.
#pragma once

#include "engine/exposure/trade_walk.hpp"
#include "engine/program/dependence.hpp"

namespace lockstep {

class ValueFeatures {
 public:
  // `calls` are the walk's.
  ValueFeatures(const BookedTrade& trade, const TradeWalk& walk, const TimedProgram& calls, const SetContext& set);

  // The set's valuations before the trade's last event.
  std::size_t valuation_count() const { return live_states_.size(); }

  std::vector<Expr> observe(std::size_t valuation, PathPoint& now) const;

  // The position of the first after the levels and the payoff's states.
  std::size_t essential_count(std::size_t valuation) const;

 private:
  std::vector<Expr> levels(PathPoint& now) const;
  std::size_t level_count() const;

  const BookedTrade& trade_;
  std::optional<Formula> formula_;
  std::vector<std::vector<u32>> live_states_;               // at each valuation
  std::map<u32, std::vector<VarianceForecast>> forecasts_;  // likewise, for each asset with a random variance
};

}  // namespace lockstep
