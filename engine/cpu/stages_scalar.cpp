// The stages for any processor.
#include "engine/cpu/path_stages.hpp"

namespace lockstep {

const Stages& scalar_stages() { return stages_for<double>; }

}  // namespace lockstep
