// What the time step costs: a trade's price, less that at half the step on the same Brownian paths.
#pragma once

#include "engine/run/runner.hpp"

namespace lockstep {

// For those that ask for it. `rows` has the row of each of the valuation's trades.
void add_step_biases(const Valuation& priced, std::span<Row* const> rows, Runner& runner);

}  // namespace lockstep
