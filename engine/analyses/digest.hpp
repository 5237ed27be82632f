// The hash of the rows' ids and of the bits of their numbers.
#pragma once

#include "engine/run/runner.hpp"

namespace lockstep {

std::string digest(const Results& results, Runner& runner);

}  // namespace lockstep
