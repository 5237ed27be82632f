// The stages for AVX-512.
#include "engine/cpu/stage_table.hpp"
#include "numerics/lane_avx512.hpp"
#include "numerics/lane_twice.hpp"

namespace lockstep {

const Stages& avx512_stages() {
  return stages_for<Twice<Twice<Avx512>>, Twice<Avx512Single>, Twice<Avx512>, Twice<Avx512>, Avx512>;
}

}  // namespace lockstep
