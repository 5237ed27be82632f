// The stages for AVX2 with FMA.
#include "engine/cpu/stage_table.hpp"
#include "numerics/lane_avx2.hpp"
#include "numerics/lane_twice.hpp"

namespace lockstep {

const Stages& avx2_stages() { return stages_for<Twice<Twice<Avx2>>, Twice<Avx2Single>, Twice<Avx2>, Avx2>; }

}  // namespace lockstep
