// Finds payoffs whose value lies in paths that are too rare to be drawn.
//
// If a payoff grows like a product of prices whose log has the variance V, its value lies about the root of V standard
// deviations out. Past V = 4 the paths are tilted that way (see tilt.hpp). Where they cannot be, the row fails unless
// it has enough paths to get there. So does one that grows with a realised variance whose own tail is that heavy, or
// that reads such a bond.
#pragma once

#include "engine/program/rule.hpp"
#include "engine/trade/booked_trade.hpp"

namespace lockstep {

// Of a trade that is simulated.
Tails find_tails(const BookedTrade& trade, const MarketData& market);

// Why the trade cannot be estimated, or nothing. An option that may be exercised needs its rule, which may cut the
// tail.
std::string tail_fault(const BookedTrade& trade, const MarketData& market, const Rule* rule = nullptr);

// A size for the value of a tilted trade, which pilot paths would miss: its payoff a few times past the forwards.
double value_past_forwards(const BookedTrade& trade, const MarketData& market);

}  // namespace lockstep
