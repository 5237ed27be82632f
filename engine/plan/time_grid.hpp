// The steps that a trade is simulated over. They depend on that trade alone.
#pragma once

#include "engine/job/book.hpp"

namespace lockstep {

// The end of each step, for a payoff that is simulated.
std::vector<double> time_grid(const Payoff& payoff, const Sampling& sampling, const MarketData& market);

// The normals that each step takes.
u32 step_draws(const Payoff& payoff, const MarketData& market);

// The numbers in a step's row that belong to the payoff's events, at most.
u32 event_columns(const Payoff& payoff);

// Refuses a trade whose paths are past the limits.
void check_path_size(const Payoff& payoff, const Sampling& sampling, const MarketData& market, const Place& place);

}  // namespace lockstep
