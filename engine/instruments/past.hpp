// What the job's fixings say of a trade's past, and the faults of a trade whose past is in doubt.
#pragma once

#include "engine/instruments/instruments.hpp"

namespace lockstep {

// The level at a time for which some asset has a fixing. Where others have none, it is only known to lie in a range.
struct PastLevel {
  double time, lowest, highest;
};

using LevelTest = std::function<bool(const PastLevel&)>;

PastLevel past_level(double time, const TradeMarket& market);

// In order, of those before today that lie from `first` to `last`. The first time on the way there is one.
std::vector<PastLevel> past_levels(const TradeMarket& market, double first = -infinity(), double last = 0);

// Like "the fixing of 55 for ACME at 2026-03-16".
std::string describe_fixing(double time, const TradeMarket& market);

// The fixing at `time` may or may not count. `other_key` would settle that as well as `start`.
void fail_for_start(double time, const TermSheet& sheet, std::string_view other_key = {});

// For a trade that does not say when it started. One whose expiry is a tenor or a number is new. One with a date may
// have been running, so it fails if a past fixing would count.
void require_start(const Time& expiry, const TermSheet& sheet, const LevelTest& would_count = {},
                   std::string_view other_key = {});

// Likewise for a trade whose first return runs from its start to the first time of `ends`.
void require_first_return(const Time& expiry, const Schedule& ends, const TermSheet& sheet);

}  // namespace lockstep
