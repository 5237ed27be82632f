// The elementary functions on the NEON lanes.
#include "numerics/lane_neon.hpp"
#include "numerics/lane_twice.hpp"
#include "tests/numerics/functions.hpp"

void lockstep::test::evaluate_neon(Function function, bool in_single, double* values, u64 count) {
  evaluate_all<Twice<Neon>, Twice<NeonSingle>>(function, in_single, values, count);
}
