// What an instrument says of itself so that formulas can value it at a later time on a path. Anything else in a netting
// set is valued by regression.
#pragma once

#include "engine/program/expr.hpp"

namespace lockstep {

// One payment of a leg.
struct Flow {
  // A floating coupon is a flow that grows with its period's interest, less a fixed one.
  enum class Growth { none, set_at_start, compounded };

  u32 currency;
  double time;
  double amount;  // by today's curve
  Growth growth = Growth::none;
  double start = 0;  // of that period; today at the earliest

  // Of a swaption: it belongs to the swaps that are entered after the first of these and by the second.
  double entered_after = -infinity(), entered_by = infinity();
};

// The trade pays once, and that is a function of its level at one time.
struct TerminalClaim {
  double expiry, payment;
  // The mean of that payment, given the level's forward and the variance of its log.
  std::function<Expr(Expr forward, double variance)> mean;
  bool is_linear = false;  // so that any model will do
};

// A call or a put on what 1 grows to at the rate that is set at its start. It is paid at its end.
struct Caplet {
  double start, end;
  double strike;  // above 0
  double notional;
  double side;  // 1 for a call
};

struct Replication {
  enum class Legs {
    none,
    held,     // `flows` take the place of all that the payoff pays
    entered,  // a payment of the payoff is the value of the flows, which are then held in its place
  };

  Legs legs = Legs::none;
  std::vector<Flow> flows = {};
  std::optional<TerminalClaim> claim = {};
  std::vector<Caplet> caplets = {};  // all that it has yet to fix, in order
};

}  // namespace lockstep
