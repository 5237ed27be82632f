// Which Greeks come from a sweep, and that they agree with bumps.
#include "tests/support/rehearsed.hpp"
#include "tests/support/risk.hpp"

namespace lockstep::test {
namespace {

constexpr const char* lognormal = "{type: black_scholes, vol: 25%}";
constexpr const char* basket_call = "type: european, option: call, strike: 100";

std::string job_on(int assets, std::string_view model, std::string_view terms, std::string_view keys) {
  std::string market, weights;
  for (int i = 0; i < assets; ++i) {
    market += fmt::format("S{}: {{spot: {}, model: {}}}, ", i, 90 + 5 * i, model);
    weights += fmt::format("S{}: {}, ", i, 1.0 / assets);
  }
  return fmt::format(
      "market: {{rate: 3%, correlation: 0.4, assets: {{{}}}}}\n"
      "instruments: [{{{}, expiry: 1, underlying: {{basket: {{{}}}}}}}]\n{}",
      market, terms, weights, keys);
}

// Of bumps, and of sweeps.
std::pair<int, int> runs_of(const std::string& job) {
  std::pair<int, int> runs;
  rehearse(parse(job), [&](const Batch& batch) {
    runs.first += batch.is_binned ? 1 : 0;
    runs.second += batch.sweep ? 1 : 0;
  });
  return runs;
}

TEST(FirstOrder, ComesFromOneSweepWhereThatIsCheaperAndAsAccurate) {
  const char* greeks = "greeks: [delta, vega, rho]";
  const char* heston = "{type: heston, v0: 0.04, kappa: 2, theta: 0.04, sigma: 0.3, rho: -0.5}";
  EXPECT_EQ(runs_of(job_on(4, lognormal, basket_call, greeks)), std::pair(0, 1));
  EXPECT_EQ(runs_of(job_on(3, lognormal, basket_call, greeks)), std::pair(14, 0));
  EXPECT_EQ(runs_of(job_on(4, heston, basket_call, greeks)), std::pair(8, 1));
  EXPECT_EQ(runs_of(job_on(4, lognormal, "type: digital, option: call, strike: 100", greeks)).second, 0);
  const char* on_a_kink = "type: lookback, option: put, strike: 97.5, monitoring: [0, 0.5, 1]";
  EXPECT_EQ(runs_of(job_on(4, lognormal, on_a_kink, greeks)).second, 0);
}

TEST(FirstOrder, AgreesWithScenariosOnTheSamePaths) {
  const std::vector<Row> rows =
      rows_of(job_on(5, lognormal, basket_call,
                     "greeks: [delta, vega, rho]\nsimulation: {paths: 20000}\n"
                     "scenarios: [{name: a, spot: {S2: 1e-6}}, {name: b, vol: {S4: 1e-6}}, {name: c, rate: 1e-6}]"));
  const auto slope = [&](std::size_t scenario) { return (rows.at(scenario).price - rows[0].price) / 1e-6; };
  EXPECT_NEAR(greek_of(rows[0], Greek::delta, "S2").value, slope(1) / 100, 1e-4);
  EXPECT_NEAR(greek_of(rows[0], Greek::vega, "S4").value, slope(2), 1e-2);
  EXPECT_NEAR(greek_of(rows[0], Greek::rho).value, slope(3), 2e-2);
}

TEST(FirstOrder, HasErrorsThatMatchItsSpreadOverSeeds) {
  constexpr int seeds = 100;
  const std::string job = job_on(4, lognormal, basket_call, "greeks: [delta, vega]");
  for (const Greek greek : {Greek::delta, Greek::vega}) {
    double sum = 0, squares = 0, variance = 0;
    for (u64 seed = 0; seed < seeds; ++seed) {
      const Sensitivity found = greek_of(rows_of(job, {.paths = 8192, .seed = seed})[0], greek, "S1");
      sum += found.value;
      squares += found.value * found.value;
      variance += found.std_error * found.std_error / seeds;
    }
    EXPECT_NEAR(std::sqrt((squares - sum * sum / seeds) / (seeds - 1) / variance), 1, 0.25) << to_string(greek);
  }
}

}  // namespace
}  // namespace lockstep::test
