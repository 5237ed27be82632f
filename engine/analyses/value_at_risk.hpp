// Historical VaR and expected shortfall, from a change in value for each of the job's scenarios.
#pragma once

#include "engine/analyses/rows.hpp"

namespace lockstep {

std::vector<VarLevel> var_levels(std::span<const ValueChange> changes, const Book& book);

// It has only the warnings of its own.
ValueAtRisk start_var(const Book& book);

// Takes the first few of the rows' faults and, if the rows are not kept, of their warnings that `base` lacks.
void note_in_var(const Row& row, const Row* base, ValueAtRisk& var);

}  // namespace lockstep
