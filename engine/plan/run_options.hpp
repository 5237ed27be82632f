// How one trade is to be run, beyond what it was booked with. Only risk sets any of it.
#pragma once

#include "engine/market/market_data.hpp"
#include "engine/program/forks.hpp"

namespace lockstep {

struct RunOptions {
  double elapsed = 0;                       // for theta: see paths_of
  double sweep_unit = 0;                    // see Outputs
  const MarketData* rule_market = nullptr;  // in which its exercise rule was found, if that is another
  bool is_hedged = false;                   // see engine/exercise/hedge.hpp
  const Sites* sites = nullptr;             // at which a payoff is smoothed once it has its rule
  Fork fork = {};
};

}  // namespace lockstep
