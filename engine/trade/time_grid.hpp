// The steps that a trade is simulated over. They depend on that trade alone.
#pragma once

#include "engine/trade/booked_trade.hpp"

namespace lockstep {

// Whose jumps come at the end of a step. What watches continuously would see them half a step late, so there the steps
// go in pairs with all jumps in the middle, which leaves a bias of second order (Strang's splitting).
enum class JumpTiming : char { own, own_and_next, none };

// For a payoff that is simulated: its events, the market's dates, and equal steps between them where a model needs
// them.
//
// A trade that is valued at a later time keeps the count of its steps, and so its draws. Each step that has been passed
// shrinks to an instant.
class TimeGrid {
 public:
  TimeGrid(const BookedTrade& trade, const MarketData& given);

  double first_knot() const { return knots_.front(); }
  double end() const { return knots_.back(); }
  std::size_t size() const { return passed_ + knot_steps(); }
  // Training paths have one more, which brings them from before today to a knot that stands for today.
  std::size_t steps_after_today() const { return knot_steps() - (is_future(first_knot()) ? 0 : 1); }
  std::vector<double> times() const;  // the end of each step
  std::vector<JumpTiming> jump_timings() const;
  bool is_exact() const { return steps_.empty(); }  // its models need no steps of their own
  bool is_knots_alone() const { return knot_steps() == knots_.size(); }

  KeptSteps after(double years, Pool& pool) const;

 private:
  void follow_models(const BookedTrade& trade, const MarketData& market);
  void follow(const KeptSteps& kept);
  void add_tilt_times(const AssetData& asset);
  void round_steps();
  double start_of(std::size_t gap) const { return gap == 0 ? 0 : knots_[gap - 1]; }
  std::size_t knot_steps() const;

  std::vector<double> knots_;
  std::vector<double> steps_;  // up to each knot from the one before; empty where that is always 1
  bool has_pairs_ = false;
  std::size_t passed_ = 0;
  double passed_length_ = instant;  // of each
};

// The memory that the assets' part of a batch takes for paths that end at `end`, roughly.
std::size_t dynamics_bytes(const MarketData& market, const std::vector<u32>& assets, std::size_t steps, double end);

// The normals that each step takes.
u32 step_draws(const Payoff& payoff, const MarketData& market);

// The numbers in a step's row that belong to the payoff's events, at most.
u32 event_columns(const Payoff& payoff);

// Refuses a trade whose paths are past the limits.
void check_path_size(const Payoff& payoff, const TimeGrid& grid, const MarketData& market, const Place& place);

}  // namespace lockstep
