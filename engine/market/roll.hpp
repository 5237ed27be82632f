// A market as it will be at a later time, if spots stay and each date keeps its forward rate and variance.
#pragma once

#include "engine/market/market_data.hpp"

namespace lockstep {

// In years. It may be 0.
double check_advance(const Time& advance, const Clock& clock, const Place& place);

std::string doubt_about_advance(const Time& advance);  // a warning if it may be meant in days, or else empty

void roll_rates(TermStructure& rates, const Clock& later);  // from that clock's origin

// Advances the clocks and the curves of a market that has no assets yet. `unshifted` sets the rates on the way.
void roll_market(MarketData& market, double years, const MarketData& unshifted, Faults& faults);

// `before` is the market that they belong to, and `later` its clock once that has been advanced.
void roll_inputs(AssetInputs& inputs, const MarketData& before, const Clock& later);

// Whether its quotes keep their tenors, and so its fitted parameters their values.
bool keeps_tenors(const AssetInputs& inputs);

// From the clock of a market that was given for a later day, to one that has been advanced to that day.
void retime(TermStructure& quotes, const Clock& own, const Clock& advanced);
void retime(AssetInputs& inputs, const Clock& own, const Clock& advanced);

}  // namespace lockstep
