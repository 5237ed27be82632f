// Tells from a payoff's states that a path is over: a called note, a knocked-out barrier, an exercised option, or a
// script that can pay no more. Such a path may skip to the closing events, and keeps its value.
#pragma once

#include "engine/program/rewriting.hpp"

namespace lockstep {

struct StateRange {
  u32 state;
  double low, high;

  bool holds(double value) const { return is_within(value, low, high); }
  bool operator==(const StateRange&) const = default;
};

// A path is over once each of these states is in its range. With none, it never is.
using Ending = std::vector<StateRange>;

Expr is_over(const Ending& ending, Rewriting& event);  // as the event starts

// For payoffs that differ only in their settlements. It takes every number on a path to be finite.
Ending find_ending(std::span<const Payoff* const> siblings);

// Whether the values hold even if a path overflows after its end. If not, an infinity could reach them through a
// product with 0, and so matter only to a backend that walks on.
bool survives_overflow(std::span<const Payoff* const> siblings, const Ending& ending);

// On a path that is over, the events before the closing ones then leave the states alone.
void freeze_states(Payoff& payoff, const Ending& ending, Pool& pool);

// On such a path, the closing events then see assets that have not moved.
void hide_prices(Payoff& payoff, const Ending& ending, Pool& pool);

// A state that has ended at one number stays there under any small move, so the settlement need give it no adjoint. A
// path that was knocked out then has none at all.
void pin_states(Payoff& payoff, const Ending& ending, Pool& pool);

}  // namespace lockstep
