// Checks a job's scenarios, and spells out its grids.
#pragma once

#include "engine/job/market_data.hpp"
#include "lockstep/risk.hpp"

namespace lockstep {

const char* key_of(Axis::Moves moves);  // in a job

// None of the results has a grid.
std::vector<Scenario> check_scenarios(const std::vector<Scenario>& given, const MarketData& market, const Place& place);

}  // namespace lockstep
