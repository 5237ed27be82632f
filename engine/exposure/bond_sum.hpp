// The value on a path of many zero bonds of one currency, for little more than the cost of one.
#pragma once

#include "engine/exposure/path_point.hpp"

namespace lockstep {

// Each bond has its maturity, from the point's time on, and its forward value by today's curve.
Expr bond_sum(std::vector<TimedValue> bonds, u32 currency, PathPoint& now);

}  // namespace lockstep
