// The steps that a trade is simulated over. They depend on that trade alone.
#pragma once

#include "engine/job/book.hpp"

namespace lockstep {

// For a payoff that is simulated: its events, the market's dates, and equal steps between them where a model needs
// them.
class TimeGrid {
 public:
  TimeGrid(const Payoff& payoff, const Sampling& sampling, const MarketData& market);

  double end() const { return knots_.back(); }
  std::size_t size() const;
  std::vector<double> times() const;  // the end of each step

 private:
  std::size_t steps_to(std::size_t knot) const;

  std::vector<double> knots_;
  double density_ = 0;  // the least steps a year
};

// The normals that each step takes.
u32 step_draws(const Payoff& payoff, const MarketData& market);

// The numbers in a step's row that belong to the payoff's events, at most.
u32 event_columns(const Payoff& payoff);

// Refuses a trade whose paths are past the limits.
void check_path_size(const Payoff& payoff, const TimeGrid& grid, const MarketData& market, const Place& place);

}  // namespace lockstep
