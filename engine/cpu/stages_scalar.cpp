// The stages for any processor.
#include "engine/cpu/stage_table.hpp"

namespace lockstep {

const Stages& scalar_stages() { return stages_for<double, Single>; }

}  // namespace lockstep
