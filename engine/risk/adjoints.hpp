// Every first-order sensitivity from one sweep.
#pragma once

#include "engine/risk/subject.hpp"

namespace lockstep {

// Adds them to the rows.
void add_adjoint_greeks(const Subjects& subjects, Runner& runner);

}  // namespace lockstep
