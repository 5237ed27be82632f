// The CPU's stage for a whole tile gives the tally of its chunks, added one by one.
#include <cmath>
#include <random>

#include "engine/cpu/rows.hpp"
#include "engine/cpu/simd.hpp"
#include "tests/support/processors.hpp"

namespace lockstep::test {
namespace {

double sum_as_tree(const double* lanes, u32 stride = 1) {
  return stride == chunk_lanes ? *lanes : sum_as_tree(lanes, 2 * stride) + sum_as_tree(lanes + stride, 2 * stride);
}

bool are_equal(ExactSum a, const ExactSum& b) {
  for (int i = 0; i < ExactSum::limb_count; ++i) a.limbs[i] -= b.limbs[i];
  return rounded(a) == 0;
}

using TallyOn = OnEachInstructionSet;
INSTANTIATE_TEST_SUITE_P(, TallyOn, TallyOn::all(), TallyOn::name);

TEST_P(TallyOn, IsExactAtEveryScale) {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 300; ++trial) {
    const u32 lanes = chunk_lanes << trial % 4;
    const int lowest = static_cast<int>(random() % 2000) - 1150;
    const u64 binades = 1 + random() % 70;
    Tally expected;
    Tally found;
    for (u64 first = 0; first < 100; first += tile_chunks) {
      Rows sums(2, lanes);
      for (u32 start = 0; start < lanes; start += chunk_lanes) {
        const int scale = lowest + static_cast<int>(random() % binades);
        for (u32 lane = start; lane < start + chunk_lanes; ++lane) {
          sums[0][lane] = std::ldexp(static_cast<double>(static_cast<i64>(random())), scale);
          sums[1][lane] = random() % 5000 == 0 ? std::nan("") : std::ldexp(static_cast<double>(random()), scale);
        }
        expected.add_chunk(first + start / chunk_lanes, {sum_as_tree(sums[0] + start), sum_as_tree(sums[1] + start)});
      }
      stages_of(GetParam()).tally(sums[0], first, found, lanes);
    }
    ASSERT_TRUE(are_equal(found.deviations, expected.deviations) && are_equal(found.squares, expected.squares))
        << trial;
    ASSERT_EQ(found.largest_squares, expected.largest_squares);
    ASSERT_EQ(found.undefined_chunk, expected.undefined_chunk);
  }
}

}  // namespace
}  // namespace lockstep::test
