// Sobol's points against Boost.Random's, their scramble, and the bridge.
#include <gtest/gtest.h>

#include <boost/random/sobol.hpp>
#include <numeric>
#include <set>

#include "rng/bridge_plan.hpp"
#include "rng/sobol_directions.hpp"

namespace lockstep {
namespace {

// Boost goes in Gray's order, and leaves out point 0.
TEST(Sobol, EqualsBoostsPointsInEveryDimension) {
  const SobolDirections* directions = sobol_directions(sobol_dimensions);
  boost::random::sobol_engine<u32, 32> oracle(sobol_dimensions);
  for (const u32 index : {1U, 2U, 3U, 255U, 256U, 70'001U, 0x55555555U, 0xaaaaaaaaU}) {
    oracle.seed(index - 1);
    for (u32 dimension = 0; dimension < sobol_dimensions; ++dimension) {
      ASSERT_EQ(reverse_bits(directions[dimension].reversed_point(index ^ index >> 1)), oracle())
          << index << ' ' << dimension;
    }
  }
}

TEST(Sobol, ScrambledPointsStillFillEveryBoxOnce) {
  const auto word = [](u32 dimension, u32 index) {
    return u64{SobolScramble::of(3, 1, dimension)(sobol_directions(2)[dimension].reversed_point(index))};
  };
  for (u32 bits = 0; bits <= 10; ++bits) {
    std::set<std::pair<u64, u64>> boxes;
    for (u32 index = 0; index < 1024; ++index)
      boxes.emplace(word(0, index) >> (32 - bits), word(1, index) >> (22 + bits));
    EXPECT_EQ(boxes.size(), 1024);
  }
}

// The steps' normals if that rank's draw is 1 and the others are 0, with the splits made `group` at a time.
std::vector<double> bridge_column(const BridgePlan& plan, u32 count, u32 rank, u32 group) {
  std::vector<double> slots(plan.slots, not_a_number()), normals;
  slots[0] = 0;
  for (u32 step = 0, made = 0; step < count; ++step) {
    for (; made % group != 0 || (made <= step + plan.lead() && made < count); ++made) {
      const BridgeSplit& split = plan.splits.at(made);
      EXPECT_LT(std::max(split.slot, split.right_slot), plan.slots);
      split_stretch(split, split.rank == rank ? 1.0 : 0.0, slots.data(), 1);
    }
    normals.push_back(slots.at(plan.splits[step].step_slot));
  }
  return normals;
}

TEST(Bridge, IsARotationThatSpendsItsFirstDrawOnTheEnd) {
  for (const u32 count : {1, 2, 3, 7, 8, 16, 17, 33, 70}) {
    std::vector<double> times(count);
    for (u32 i = 0; i < count; ++i) times[i] = (i + 1.0) * (i + 3.0);
    const BridgePlan plan = plan_bridge(times);
    std::vector<std::vector<double>> columns(count);
    for (u32 rank = 0; rank < count; ++rank) {
      columns[rank] = bridge_column(plan, count, rank, 1);
      EXPECT_EQ(columns[rank], bridge_column(plan, count, rank, bridge_group));
      double end = 0;
      for (u32 i = 0; i < count; ++i) end += columns[rank][i] * sqrt(times[i] - (i == 0 ? 0 : times[i - 1]));
      EXPECT_NEAR(end, rank == 0 ? sqrt(times.back()) : 0, 1e-13);
      for (u32 other = 0; other <= rank; ++other) {
        EXPECT_NEAR(std::inner_product(columns[rank].begin(), columns[rank].end(), columns[other].begin(), 0.0),
                    other == rank ? 1 : 0, 1e-14);
      }
    }
  }
}

}  // namespace
}  // namespace lockstep
