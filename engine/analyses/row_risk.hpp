// Gives the rows of one valuation their Greeks, within the memory that there is.
#pragma once

#include "engine/run/runner.hpp"

namespace lockstep {

// `rows` has one for each of its trades.
void add_greeks_in_parts(const Valuation& priced, std::span<Row* const> rows, Runner& runner);

}  // namespace lockstep
