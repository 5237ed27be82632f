// A book under one of its scenarios.
#pragma once

#include "engine/risk/shift.hpp"

namespace lockstep {

Shift shift_of(const Scenario& scenario, const MarketData& market);

// Says in each fault that it arose in the scenario.
void name_scenario(std::vector<Fault>& faults, const Scenario& scenario);

}  // namespace lockstep
