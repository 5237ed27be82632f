// Values a book in each of its scenarios.
#pragma once

#include "engine/analyses/base_run.hpp"

namespace lockstep {

// Calls take(trade, scenario, row, its change) for every trade, in the job's order within each scenario but for those
// whose base rows have failed.
using TakeScenarioRow = std::function<void(std::size_t, std::size_t, Row, const ValueChange&)>;
void price_scenarios(const BaseRun& base, Runner& runner, const TakeScenarioRow& take);

bool has_scenario_greeks(const Book& book);

}  // namespace lockstep
