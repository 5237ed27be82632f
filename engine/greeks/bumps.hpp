// Greeks as differences of smoothed values on the same draws.
#pragma once

#include "engine/greeks/greek_trades.hpp"

namespace lockstep {

// Adds them to the rows. Of `inputs`, it adds only those that a path has no derivative by.
void add_bumped_greeks(const GreekTrades& greek_trades, Runner& runner);

// Adds the delta, vega and rho that the sweeps of these trades, in ascending order, failed to give.
void bump_in_place_of_sweeps(const GreekTrades& greek_trades, std::span<const std::size_t> trades, Runner& runner);

// Roughly, the valuations that takes for a trade.
std::size_t bump_count(const Book& book, const BookedTrade& trade);

}  // namespace lockstep
