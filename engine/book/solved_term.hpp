// Finds the number that `solve` names among a trade's terms.
#pragma once

#include "engine/base/place.hpp"
#include "lockstep/job.hpp"

namespace lockstep {

// Null, and a fault at `place`, unless the key is that of a single number that is given.
double* solved_term(Terms& terms, std::string_view key, const Place& place);

}  // namespace lockstep
