// MRG32k3a against its defining recurrence, and its jumps against stepping.
#include <gtest/gtest.h>

#include <array>

#include "rng/box_muller.hpp"
#include "rng/mrg32k3a_jump.hpp"
#include "rng/path_layout.hpp"

namespace lockstep {
namespace {

TEST(Mrg32k3a, FollowsTheRecurrenceFromAnyState) {
  using Generator = Mrg32k3a<>;
  constexpr i64 m1 = Generator::first_modulus;
  constexpr i64 m2 = Generator::second_modulus;
  const auto modulo = [](i64 x, i64 m) { return (x % m + m) % m; };
  for (int corner = 0; corner < 27; ++corner) {
    std::array<i64, 3> x = {};
    std::array<i64, 3> y = {};
    Generator generator{};
    for (int i = 0, digits = corner; i < 3; ++i, digits /= 3) {
      x.at(i) = modulo(digits % 3 - 1, m1);
      y.at(i) = modulo(digits % 3 - 1, m2);
      generator.first[i] = Generator::First(static_cast<u32>(x.at(i)));
      generator.second[i] = Generator::Second(static_cast<u32>(y.at(i)));
    }
    auto in_doubles = generator.as<Mrg32k3a<double, true>>();
    for (int n = 0; n < 200'000; ++n) {
      x = {x[1], x[2], modulo(1403580 * x[1] - 810728 * x[0], m1)};
      y = {y[1], y[2], modulo(527612 * y[2] - 1370589 * y[0], m2)};
      const i64 output = x[2] - y[2] + (x[2] > y[2] ? 0 : m1);
      ASSERT_EQ(generator.next(), output) << corner << ' ' << n;
      ASSERT_EQ(in_doubles.next(), output) << corner << ' ' << n;
    }
  }
}

TEST(Mrg32k3a, AJumpEqualsThatManySteps) {
  Mrg32k3a<> stepped = make_mrg32k3a(7, 3);
  for (u64 offset = 0; offset < 3000; ++offset) ASSERT_EQ(make_mrg32k3a(7, 3, offset).next(), stepped.next());
  EXPECT_EQ(make_mrg32k3a(7, 3).jumped(mrg_stream_jump(5) * mrg_jump(9)).next(), make_mrg32k3a(7, 8, 9).next());
}

TEST(Mrg32k3a, AUniformOfExactlyOneGivesNormalsOfZero) {
  Mrg32k3a<> generator = make_mrg32k3a(0, 39934, 341300);
  const double uniform = generator.uniform();
  ASSERT_EQ(uniform, 1);
  EXPECT_EQ(box_muller(uniform, 0.3).first, 0);
  EXPECT_EQ(box_muller(uniform, 0.3).second, 0);
  EXPECT_LT(box_muller(0x1p-33, 1.0).second, largest_normal);
}

TEST(Mrg32k3a, KnowsItsDeadSeeds) {
  EXPECT_TRUE(is_dead_mrg_seed(0xAAAAAAAA55555555));
  EXPECT_FALSE(is_dead_mrg_seed(0xAAAAAAAA55555554));
  EXPECT_FALSE(is_dead_mrg_seed(0));
}

TEST(PathLayout, ShortPathsShareAStream) {
  for (const auto& [draws, paths] : {std::pair(1, 64), {2, 32}, {3, 16}, {12, 4}, {32, 2}, {33, 1}, {252, 1}}) {
    EXPECT_EQ(paths_per_stream(draws), paths);
  }
}

}  // namespace
}  // namespace lockstep
