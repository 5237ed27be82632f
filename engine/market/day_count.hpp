// The share of a year's interest that a period earns.
#pragma once

#include "engine/document/value.hpp"
#include "engine/market/clock.hpp"

namespace lockstep {

// Without dates, times are taken as they are by every count but Actual/360.
double year_fraction(DayCount count, double start, double end, const Clock& clock);

// As term sheets spell it, like Actual/360, ACT/365F or 30E/360.
void read(const Value& value, DayCount& count);

}  // namespace lockstep
