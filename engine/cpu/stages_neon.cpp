// The stages for NEON.
#include "engine/cpu/stage_table.hpp"
#include "numerics/lane_neon.hpp"
#include "numerics/lane_twice.hpp"

namespace lockstep {

const Stages& neon_stages() { return stages_for<Twice<Twice<Neon>>, Twice<NeonSingle>, Twice<Neon>>; }

}  // namespace lockstep
