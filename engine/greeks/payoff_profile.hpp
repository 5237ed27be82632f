// What a few pilot paths show of a trade: how to smooth it, and how large a bump it can take.
#pragma once

#include "engine/base/progress.hpp"
#include "engine/book/book.hpp"
#include "engine/cpu/stages.hpp"
#include "engine/program/smoothing.hpp"

namespace lockstep {

struct PayoffProfile {
  Sites sites;

  // Bumps go with the spread of outcomes at this time: the last, unless a level is about to be met before that.
  double horizon = 0;

  bool has_steps = false;    // its value jumps somewhere
  bool has_ties = false;     // some paths sit exactly on a kink, where an adjoint would take one side
  double typical_value = 1;  // only if `wants_value`
};

PayoffProfile profile_payoff(const BookedTrade& trade, const MarketData& market, bool wants_value, const Stages& stages,
                             Progress& progress);

}  // namespace lockstep
