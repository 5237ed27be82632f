// Runs a payoff's events up to and including today, and finds out whether anything is left to chance.
#pragma once

#include <functional>
#include <optional>

#include "engine/program/pool.hpp"

namespace lockstep {

// An asset's price at a time up to today, if it is known; at any later time, its spot.
// Assets are numbered as in the program.
using History = std::function<std::optional<double>(u32 asset, double time, bool is_start)>;

struct MissingFixing {
  u32 asset;
  double time;
};

// Leaves `payoff` with today's state and only future events, or with its certain value. A missing fixing matters only
// if the value depends on it, and the earliest such is returned. Today's comparisons take numbers within `tie_width`
// of each other, relatively, as equal: a bump then leaves a spot that was at a level on the same side of it.
std::optional<MissingFixing> season(Payoff& payoff, const History& history, const Curve& rate, Pool& pool,
                                    double tie_width);

}  // namespace lockstep
