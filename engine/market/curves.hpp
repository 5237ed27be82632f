// Checks quantities that are given by time.
#pragma once

#include "engine/market/clock.hpp"
#include "lockstep/market.hpp"
#include "models/common/curve.hpp"

namespace lockstep {

using Range = double (Place::*)(double) const;

// In order of time, without those whose time is faulty.
std::vector<TimedValue> check_dated(const std::vector<Dated>& dated, Range range, const Clock& clock,
                                    const Place& place);

// Likewise, for at least one, all after today.
std::vector<TimedValue> check_pillars(const std::vector<Dated>& dated, Range range, const Clock& clock,
                                      const Place& place);

// `dated` is in order of time.
std::optional<double> value_on(std::span<const TimedValue> dated, double time);

Curve check_rates(const TermStructure& rates, const Clock& clock, const Place& place);

// The curve holds the squares of the vols.
Curve check_variance(const TermStructure& vols, const Clock& clock, const Place& place);

}  // namespace lockstep
