// Runs a payoff's events up to and including today, and finds out whether anything is left to chance.
#pragma once

#include <functional>
#include <optional>

#include "engine/program/missing_fixings.hpp"
#include "engine/program/pool.hpp"

namespace lockstep {

// An asset's price at a time up to today, if it is known; at any later time, its spot.
// Assets are numbered as in the program.
using History = std::function<std::optional<Observation>(u32 asset, double time, bool is_start)>;

// How a trade that is booked again, on slightly other spots, treats what was a tie. Each is a relative move of the
// spots.
struct TieWidths {
  double level = 0;  // within which a comparison still finds a tie, so that a spot at a level stays on its side
  double kink = 0;   // within which a min or a max takes the mean, so that the tied spots share one derivative
};

// Leaves `payoff` with today's state and only future events, or with its certain value. A missing fixing matters only
// if the value may depend on it. All such are returned, by asset and then time. Past offers were declined, unless
// they came at the last time. So are today's, unless one is `taken`.
std::vector<MissingFixing> season(Payoff& payoff, const History& history, const Curve& rate, Pool& pool, TieWidths ties,
                                  std::optional<std::size_t> taken = {});

// The first of some past times at which one of the `open` events, had it run then, would have changed any of the first
// `count` states. They are taken as the payoff's own past left them.
std::optional<double> first_change(Payoff payoff, std::span<const Event> open, std::span<const double> times,
                                   std::size_t count, const History& history);

}  // namespace lockstep
