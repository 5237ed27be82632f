// A book under one of its scenarios.
#pragma once

#include "engine/book/shift.hpp"

namespace lockstep {

// It moves only the assets of these trades. The scenario and the book must outlive it.
Shift shift_of(const Scenario& scenario, const Book& book, std::span<const std::size_t> trades);

// Says in each fault that it arose in the scenario.
void name_scenario(std::vector<Fault>& faults, const Scenario& scenario);

}  // namespace lockstep
