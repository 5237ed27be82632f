// Compares the logs of prices where an event only compares prices with levels, which spares an exp for each asset.
#pragma once

#include "engine/program/pool.hpp"

namespace lockstep {

// A price may be scaled, or the best or the worst of several. A level must be a positive number that is known
// beforehand. The result differs only within rounding of a tie, so the prices must be random.
void compare_logs(Event& old, Pool& pool);

}  // namespace lockstep
