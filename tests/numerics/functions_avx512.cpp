// The elementary functions on the AVX-512 lanes.
#include "numerics/lane_avx512.hpp"
#include "numerics/lane_twice.hpp"
#include "tests/numerics/functions.hpp"

void lockstep::test::evaluate_avx512(Function function, bool in_single, double* values, u64 count) {
  evaluate_all<Twice<Avx512>, Twice<Avx512Single>>(function, in_single, values, count);
}
