// The direction numbers of Joe and Kuo (2008), as Boost.Random carries them.
#pragma once

#include "rng/sobol.hpp"

namespace lockstep {

// The first `count` dimensions, at most sobol_dimensions. Each is worked out once, and they last as long as the
// program.
const SobolDirections* sobol_directions(u32 count);

}  // namespace lockstep
