// The Greeks that come from one adjoint sweep of each trade: `inputs`, and for some trades delta, vega and rho.
#pragma once

#include "engine/greeks/greek_trades.hpp"

namespace lockstep {

// Adds them to the rows. `meanwhile` is called once, and whatever it runs first runs with the first sweeps. Returns the
// trades whose sweeps failed.
std::vector<std::size_t> add_adjoint_greeks(const GreekTrades& greek_trades, Runner& runner,
                                            const std::function<void()>& meanwhile);

}  // namespace lockstep
