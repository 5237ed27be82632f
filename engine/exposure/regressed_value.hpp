// The value, on each of a set's dates, of what a trade has still to fix, where no formula gives that.
#pragma once

#include "engine/exposure/date_regression.hpp"
#include "engine/exposure/value_features.hpp"
#include "engine/program/ending.hpp"

namespace lockstep {

// A path is walked twice: once to learn what the trade comes to, and again beside the valuations.
class RegressedValue {
 public:
  // `calls` are the walk's. All these must outlive it.
  RegressedValue(const BookedTrade& trade, const TradeWalk& walk, const TimedProgram& calls, const SetContext& set,
                 const Pilot& pilot);

  std::size_t valuation_count() const { return dates_.size(); }
  bool misses_states() const { return misses_states_; }

  u32 sum_count() const;
  PanelProgram training_program(u32 first_sum) const;

  // From that program and its sums. It is in the trade's currency, for one unit, and there is none if the trade had no
  // value on some path.
  std::optional<ValueFit> fit(const PanelProgram& training, std::span<const i64> sums);

  // Adds the first walk's calls. Only a residual needs those.
  void add_first_walk(PanelProgram& program) const;

  struct Fitted {
    Expr value, residual;  // the second has a mean of the fit's error, under the set's measure
  };
  Fitted at(std::size_t valuation, PathPoint& now) const;
  std::vector<Expr> refit_moves(std::size_t valuation, PathPoint& now) const;  // of that value

 private:
  PathOnDate<Expr> observe(std::size_t valuation, PathPoint& now) const;
  void run_pilot();

  const BookedTrade& trade_;
  const TradeWalk& walk_;
  const TimedProgram& calls_;
  const SetContext& set_;
  const Pilot& pilot_;
  ValueFeatures features_;
  Ending ending_;
  std::vector<DateRegression> dates_;
  bool misses_states_ = false;
};

}  // namespace lockstep
