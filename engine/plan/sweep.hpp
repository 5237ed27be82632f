// What a batch of one trade needs to give adjoints in place of a price.
#pragma once

#include "engine/market/market_data.hpp"
#include "engine/plan/batch.hpp"
#include "engine/plan/sweep_layout.hpp"
#include "engine/program/reverse.hpp"

namespace lockstep {

struct Sweep {
  struct ReversedEvent : Reversed {
    u32 first_constant;  // in the header
    u32 first_double;    // on the tape
    u32 first_sum;
  };

  SweepLayout layout;
  std::vector<ReversedEvent> events;
  ReversedEvent settlement;
  std::vector<u64> first_cells;  // for each asset, the row of counters at which its tables' start
  double unit;                   // a typical value of the trade; a path's adjoints are in these
  Pool pool;
};

// Sets the batch's sweep, its slopes and its counters.
void attach_sweep(const Payoff& payoff, const MarketData& market, double unit, Batch& batch);

}  // namespace lockstep
