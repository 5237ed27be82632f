// The elementary functions on the AVX2 lanes.
#include "numerics/lane_avx2.hpp"
#include "numerics/lane_twice.hpp"
#include "tests/numerics/functions.hpp"

void lockstep::test::evaluate_avx2(Function function, bool in_single, double* values, u64 count) {
  evaluate_all<Twice<Avx2>, Twice<Avx2Single>>(function, in_single, values, count);
}
