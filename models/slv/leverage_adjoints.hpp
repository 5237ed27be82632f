// Takes the adjoints of a leverage's cells back to the knots of its local vol.
#pragma once

#include "models/slv/leverage.hpp"

namespace lockstep {

// `table` must outlive the result.
std::unique_ptr<TableSlopes> leverage_slopes(const LeverageTable& table, const InParallel& in_parallel);

}  // namespace lockstep
