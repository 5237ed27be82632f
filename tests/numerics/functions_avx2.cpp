// The elementary functions on the AVX2 lane.
#include "numerics/lane_avx2.hpp"
#include "numerics/lane_twice.hpp"
#include "tests/numerics/functions.hpp"

void lockstep::test::evaluate_avx2(Function function, double* values, u64 count) {
  evaluate_all<Twice<Avx2>>(function, values, count);
}
