// Explains each trade's change in value up to the later market of a job's `pnl`.
#pragma once

#include "engine/analyses/base_run.hpp"
#include "engine/analyses/totals.hpp"

namespace lockstep {

// The base rows have the Greeks that it needs. They get their P&L, or a warning of why they have none.
void explain_pnl(const BaseRun& base, Runner& runner, Totals& totals);

}  // namespace lockstep
