// step_bias against prices at the two steps, and against its own spread.
#include "tests/support/jobs.hpp"

namespace lockstep::test {
namespace {

Row coarse_row(std::string_view asset, const Simulation& simulation) {
  return rows_of(one_asset_job("{type: european, option: call, strike: 100, expiry: 2}", asset), simulation)[0];
}

constexpr const char* wild_heston = "model: {type: heston, v0: 0.04, kappa: 0.5, theta: 0.04, sigma: 1, rho: -0.9}";

TEST(StepBias, IsThePriceLessThatAtHalfTheStep) {
  const Row row = coarse_row(wild_heston, {.paths = 1 << 22, .steps_per_year = 1, .step_bias = true});
  const Row coarse = coarse_row(wild_heston, {.paths = 1 << 22, .steps_per_year = 1});
  const Row fine = coarse_row(wild_heston, {.paths = 1 << 22, .steps_per_year = 2});
  EXPECT_EQ(row.price, coarse.price);
  EXPECT_FALSE(coarse.step_bias);
  const auto [bias, error] = row.step_bias.value_or(Figure{});
  const double unpaired = std::hypot(coarse.std_error, fine.std_error);
  EXPECT_GT(std::abs(bias), 8 * unpaired);
  EXPECT_LT(error, unpaired);
  EXPECT_NEAR(bias, coarse.price - fine.price, 4 * std::hypot(error, unpaired));
}

TEST(StepBias, ItsErrorIsItsSpreadOverSeeds) {
  constexpr int seeds = 60;
  for (const Generator generator : {Generator::mrg32k3a, Generator::sobol}) {
    double sum = 0;
    double squares = 0;
    double claimed = 0;
    for (int seed = 0; seed < seeds; ++seed) {
      const Simulation simulation = {
          .paths = 8192, .seed = seed, .generator = generator, .steps_per_year = 4, .step_bias = true};
      const auto [bias, error] = coarse_row(wild_heston, simulation).step_bias.value_or(Figure{});
      sum += bias;
      squares += bias * bias;
      claimed += error * error / seeds;
    }
    EXPECT_NEAR(std::sqrt((squares - sum * sum / seeds) / (seeds - 1) / claimed), 1, 0.3);
  }
}

TEST(StepBias, IsNothingWhereStepsAreExact) {
  const Figure bias = coarse_row(flat_asset, {.paths = 1024, .step_bias = true}).step_bias.value_or(Figure{1, 1});
  EXPECT_EQ(std::pair(bias.value, bias.std_error), std::pair(0.0, 0.0));
}

}  // namespace
}  // namespace lockstep::test
