// Completes `inputs` for trades on assets that are fitted to quotes.
//
// Sweeps and bumps hold a fit as it is, and so give partial derivatives, with those by the fit's own numbers among
// them. Here these go through the fit to the quotes, and to every other input that would move it.
#pragma once

#include "engine/greeks/greek_trades.hpp"

namespace lockstep {

void add_inputs_through_fits(const GreekTrades& greek_trades, Runner& runner);

}  // namespace lockstep
