// Watches a level for a touch of a barrier, on a schedule or continuously.
#pragma once

#include "engine/instruments/instruments.hpp"

namespace lockstep {

// The times at which a level is watched.
struct Watch {
  bool continuous = false;
  std::vector<double> times;  // if not continuous
  double end = 0;
  bool has_gaps = false;  // the price may jump, or drop by a dividend
};

// With `past_is_known`, times before today are left out, so that they need no fixings.
Watch check_monitoring(const Monitoring& monitoring, double expiry, bool past_is_known, TermSheet& sheet,
                       const Place& place);

struct Corridor {
  std::optional<double> lower, upper;
};

// Returns a variable that holds the chance that no barrier has been touched, given the path's points. On a schedule
// that is 0 or 1. `rebate`, if any, is paid at the moment of the touch.
Variable watch_barriers(const Corridor& corridor, const Watch& watch, bool touched, std::optional<double> rebate,
                        PayoffBuilder& payoff);

}  // namespace lockstep
