// The value on a path of a cap's or a floor's periods that have yet to be fixed.
#pragma once

#include "engine/exposure/path_point.hpp"

namespace lockstep {

// In the trade's currency, whose rate is random.
Expr caplets_value(const BookedTrade& trade, PathPoint& now);

}  // namespace lockstep
