// The hash of the rows' ids and of the bits of their numbers.
#pragma once

#include "lockstep/results.hpp"

namespace lockstep {

std::string digest(const Results& results);

}  // namespace lockstep
