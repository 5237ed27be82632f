// What the rest of a payoff with a right depends on, and so what a rule for that right should look at.
#pragma once

#include "engine/program/payoff.hpp"

namespace lockstep {

struct DecisiveState {
  u32 state;
  bool is_stepped;  // it changes with the prices only by steps, like a flag or a count
};

// Those that can differ from path to path when a decision is due, and that a later payment or offer depends on.
std::vector<DecisiveState> decisive_states(const Payoff& payoff);

// One instruction of one event.
struct Formula {
  std::size_t event;
  u32 instruction;
};

// The first value that is made of the most assets' prices, and of numbers alone besides: a script's own basket, spread
// or worst-of. There is none unless it has several assets.
std::optional<Formula> widest_formula(const Payoff& payoff);

}  // namespace lockstep
