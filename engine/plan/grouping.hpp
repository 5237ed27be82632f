// Decides which trades share paths.
#pragma once

#include "engine/job/book.hpp"

namespace lockstep {

// Trades whose events are the same in code and data, so that one set of states serves them all.
using Siblings = std::vector<std::size_t>;

// The trades of one batch: they have the same assets, steps, draws and sampling.
struct Group {
  std::vector<Siblings> members;
  double path_cost = 0;   // roughly, in Black-Scholes steps
  std::size_t bytes = 0;  // roughly, of its batch and tallies
};

// Covers every trade that has to be simulated. Sharing saves work, and never changes a result.
std::vector<Group> group_trades(const Book& book);

}  // namespace lockstep
