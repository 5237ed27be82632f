// One Greek in desk units.
#pragma once

#include "lockstep/results.hpp"

namespace lockstep {

Sensitivity in_desk_units(Sensitivity greek);  // one that is in them already stays

}  // namespace lockstep
