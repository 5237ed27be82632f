// Greeks with early exercise under a random vol, under local vol, and on several assets.
#include <cmath>

#include "tests/support/grid_trades.hpp"
#include "tests/support/risk.hpp"

namespace lockstep::test {
namespace {

void expect_greeks(const Row& row, const GridRisk& truth, double error) {
  const auto expect = [&](Greek greek, const char* input, double value, double slack) {
    EXPECT_TRUE(is_near(greek_of(row, greek, input), value, 2 * slack / 0.03 * error * std::abs(value),
                        slack * std::abs(value)));
  };
  EXPECT_TRUE(is_worth(row, truth.price, 0.01 * truth.price));
  expect(Greek::delta, "A", truth.delta, 0.015);
  expect(Greek::gamma, "A", truth.gamma, 0.03);
  expect(Greek::vega, "A", truth.vega, 0.015);
  expect(Greek::rho, "", truth.rho, 0.015);
  expect(Greek::inputs, "market.assets.A.spot", truth.delta, 0.015);
  expect(Greek::inputs, "market.rate", truth.rho, 0.015);
}

// The second asset has next to no weight, so the grid's values hold, but the rule is a regression.
std::string as_basket(const GridCase& tested) {
  std::string job = tested.job();
  job.insert(job.find("assets: {") + 9, "B: {spot: 100, model: {type: black_scholes, vol: 20%}}, ");
  job.insert(job.find("assets: {"), "correlation: 0.3, ");
  job.insert(job.rfind("type: "), "underlying: {basket: {A: 1, B: 1e-6}}, ");
  return job;
}

const GridMarket low_rate = {.rate = 0.005, .intensity = 1, .jump_mean = -0.1, .jump_vol = 0.1};

// The values are those of QuantLib's FdHestonVanillaEngine, on 365 x 300 x 60 nodes.
TEST(RuleGreeks, UnderHestonWithADividend) {
  const char* asset =
      "dividends: {184D: 2}, model: {type: heston, v0: 0.04, kappa: 1.5, theta: 0.04, sigma: 0.5, rho: -0.7}";
  const Row row =
      rows_of(one_asset_job("{type: bermudan, option: put, strike: 100, expiry: 1, exercise: {count: 73}}", asset) +
                  "greeks: all",
              {.paths = 1 << 16, .steps_per_year = 73})[0];
  expect_greeks(row, {6.272, -0.33802, 0.02319, 38.572, -26.951, 0}, 0.01);
}

TEST(RuleGreeks, UnderLocalVolWithAFlatSurface) {
  const GridCase tested = american_case({.spot = 88, .rate = 0.05, .vol = 0.25}, false, 100, 0.5, 100);
  std::string job = tested.job();
  job.replace(job.find("type: black_scholes, vol: 0.25"), 30,
              "type: local_vol, surface: {expiries: [1], strikes: [70, 100, 130], vols: [[25%, 25%, 25%]]}");
  expect_greeks(rows_of(job, {.paths = 1 << 16})[0], tested.solve(), 0.01);
}

TEST(RuleGreeks, OfARegression) {
  for (const GridCase& tested : {bermudan_case(low_rate, false, 105, 0.25, 6),
                                 american_case({.rate = 0.05, .dividends = {{0.504, 2}}}, false, 100, 1, 50),
                                 american_case({.spot = 81, .rate = 0.05, .vol = 0.25}, false, 100, 0.5, 50)}) {
    SCOPED_TRACE(tested.job());
    expect_greeks(rows_of(as_basket(tested), {.paths = 1 << 17, .training_paths = 1 << 16})[0], tested.solve(), 0.06);
  }
}

// With so few training paths, the rule has most of the noise.
TEST(RuleGreeks, TheErrorCountsTheNoiseOfTheRule) {
  std::string job = as_basket(bermudan_case(low_rate, false, 105, 0.25, 6));
  job.replace(job.find("greeks: all"), 11, "greeks: [rho]");
  constexpr int seeds = 32;
  std::vector<Sensitivity> rhos;
  double mean = 0;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    rhos.push_back(greek_of(rows_of(job, {.paths = 1 << 18, .seed = seed, .training_paths = 2048})[0], Greek::rho));
    mean += rhos.back().value / seeds;
  }
  double scatter = 0;
  double variance = 0;
  for (const Sensitivity& rho : rhos) {
    scatter += std::pow(rho.value - mean, 2) / (seeds - 1);
    variance += std::pow(rho.std_error, 2) / seeds;
  }
  EXPECT_NEAR(std::sqrt(scatter / variance), 1, 0.45);
}

}  // namespace
}  // namespace lockstep::test
