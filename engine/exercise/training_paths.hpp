// The paths that a regression is trained on, and what they record.
#pragma once

#include "engine/exercise/exercised_trade.hpp"
#include "engine/plan/plan.hpp"

namespace lockstep {

// A rule is only good where it was trained, and a bumped spot would leave the narrow cloud of the first dates. So the
// training paths set out this long before today.
double lead_time(const BookedTrade& trade, const MarketData& market);

// Its first date is today, which the paths reach after the lead time.
BookedTrade with_lead(BookedTrade trade, Pool& pool);

// On each date a path outputs its features, and then its *account*. That is what has to be added to the value that the
// path ends with, to leave the part that is still to come: a hedge's gains so far, or else minus what has been paid.
// The last date's account is minus that value, as the right's party sees it, for a path that is never exercised.
Plan plan_training_paths(ExercisedTrade& own, const MarketData& market, double start);

}  // namespace lockstep
