// The steps that a trade is simulated over. They depend on that trade alone.
#pragma once

#include "engine/job/book.hpp"

namespace lockstep {

// For a payoff that is simulated: its events, the market's dates, and equal steps between them where a model needs
// them.
class TimeGrid {
 public:
  TimeGrid(const BookedTrade& trade, const MarketData& given);

  double first_knot() const { return knots_.front(); }
  double end() const { return knots_.back(); }
  std::size_t size() const;
  std::vector<double> times() const;  // the end of each step

 private:
  void follow_smile(const LocalVolTable& table, double steps_per_year);

  std::vector<double> knots_;
  std::vector<double> steps_;  // up to each knot from the one before; empty where that is always 1
};

// The normals that each step takes.
u32 step_draws(const Payoff& payoff, const MarketData& market);

// The numbers in a step's row that belong to the payoff's events, at most.
u32 event_columns(const Payoff& payoff);

// Refuses a trade whose paths are past the limits.
void check_path_size(const Payoff& payoff, const TimeGrid& grid, const MarketData& market, const Place& place);

}  // namespace lockstep
