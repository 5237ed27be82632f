// Single precision against double on the same draws, and where it warns or gives way.
#include "tests/support/random_jobs.hpp"
#include "tests/support/risk.hpp"

namespace lockstep::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr Precision single = Precision::single_precision;
const std::string plain_call = "{type: european, option: call, strike: 100, expiry: 1}";

// Of 700 paths, one that paid differently would move a price by far more.
TEST(SinglePrecision, FollowsTheSamePathsInRandomJobs) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    RandomJob job(seed);
    const std::string any = fmt::format("underlying: {}, expiry: 1, ", job.underlying());
    const std::string barrier =
        "underlying: B, expiry: 1, type: barrier, option: call, strike: 100, knock: out, lower: 80, ";
    const std::string text = job.text({
        any + "type: european, option: put, strike: 100",
        any + "type: asian, option: call, strike: 95, fixings: [-0.5, 0.4, 1], simulation: {antithetic: true}",
        any + "type: asian, option: call, strike: 95, fixings: {count: 5}, simulation: {generator: sobol}",
        any + "type: cliquet, resets: {count: 4}, notional: 100, local_cap: 0.08, global_floor: 0",
        "underlying: A, expiry: 1, type: lookback, option: call, strike: 100, monitoring: continuous",
        barrier + "monitoring: continuous, simulation: {generator: mt2203}",
    });
    const std::vector<Row> wide = rows_of(text);
    const std::vector<Row> narrow = rows_of(text, {.precision = single});
    for (std::size_t i = 0; i < wide.size(); ++i) {
      ASSERT_EQ(narrow[i].status, Status::ok) << text;
      EXPECT_NE(narrow[i].price, wide[i].price) << text;
      EXPECT_NEAR(narrow[i].price, wide[i].price, 1e-4) << "row " << i << " of\n" << text;
      EXPECT_NEAR(narrow[i].std_error, wide[i].std_error, 1e-4) << "row " << i << " of\n" << text;
    }
  }
}

TEST(SinglePrecision, RoundingDoesNotPileUpOnALongPath) {
  const std::string job = one_asset_job("{type: asian, option: call, strike: 100, expiry: 10, fixings: {count: 2520}}");
  const double ratio =
      rows_of(job, {.paths = 4096, .precision = single})[0].price / rows_of(job, {.paths = 4096})[0].price;
  EXPECT_NEAR(ratio, 1, 1e-5);
}

TEST(SinglePrecision, GivesTheGreeksOfDouble) {
  const std::string job = one_asset_job(plain_call) + "greeks: [delta, gamma, vega, rho, theta, inputs]\n";
  const Row wide = rows_of(job, {.paths = 100'000})[0];
  const Row narrow = rows_of(job, {.paths = 100'000, .precision = single})[0];
  ASSERT_EQ(narrow.greeks.size(), wide.greeks.size());
  for (const Sensitivity& expected : wide.greeks) {
    EXPECT_NEAR(greek_of(narrow, expected.greek, expected.input).value, expected.value, 0.05 * expected.std_error)
        << to_string(expected.greek) << ' ' << expected.input;
  }
}

TEST(SinglePrecision, IsATradesOwnSetting) {
  const std::string own = "{type: european, option: call, strike: 100, expiry: 1, simulation: {precision: single}}";
  const std::vector<Row> both = rows_of(one_asset_job(plain_call + ", " + own), {.paths = 1000});
  EXPECT_EQ(both[0].price, rows_of(one_asset_job(plain_call), {.paths = 1000})[0].price);
  EXPECT_EQ(both[1].price, rows_of(one_asset_job(plain_call), {.paths = 1000, .precision = single})[0].price);
  EXPECT_NE(both[0].price, both[1].price);
}

TEST(SinglePrecision, GivesTheGammaOfDoubleNextToABarrier) {
  const std::string job = one_asset_job(
                              "{type: barrier, option: call, strike: 100, expiry: 1, knock: out, lower: 99.95, "
                              "monitoring: continuous}") +
                          "greeks: [gamma]\n";
  EXPECT_EQ(rows_of(job, {.paths = 1000, .precision = single})[0].greeks.at(0).value,
            rows_of(job, {.paths = 1000})[0].greeks.at(0).value);
}

TEST(SinglePrecision, WarnsOfAnErrorBelowItsRounding) {
  const auto warnings = [](std::uint64_t paths) {
    const Simulation keys = {.paths = paths, .generator = Generator::sobol, .precision = single};
    return rows_of(one_asset_job(
                       "{type: asian, average: geometric, option: call, strike: 100, expiry: 1W, fixings: {count: 5}}",
                       "model: {type: black_scholes, vol: 0.5%}"),
                   keys)[0]
        .warnings;
  };
  EXPECT_THAT(warnings(1 << 8), ElementsAre());
  EXPECT_THAT(warnings(1 << 20), ElementsAre(HasSubstr("rounding of single precision")));
}

TEST(SinglePrecision, GivesWayToDoubleWhereAFloatWouldMislead) {
  const auto script = [](const char* state, const char* each, const char* end) {
    return one_asset_job(
        fmt::format("{{type: script, state: {{x: {}}}, events: [{{at: {{count: 24, end: 1}}, do: '{}'}}, "
                    "{{at: [1], do: 'pay {}'}}]}}",
                    state, each, end));
  };
  for (const std::string& job :
       {script("1", "x = x * spot()", "min(pow(x, 1 / 24), 120)"),
        script("1", "x = x * spot() / 10000", "pow(x, 1 / 24)"), script("1e9", "x += spot() > 100", "x - 1e9"),
        script("0", "x += spot()", "1e45 * (x > 2400)"),
        fmt::format("market: {{rate: 0, assets: {{A: {{spot: 1e40, {}}}}}}}\ninstruments: [{}]", flat_asset,
                    plain_call)}) {
    const Row row = rows_of(job, {.paths = 1000, .precision = single})[0];
    EXPECT_EQ(row.status, Status::ok) << job;
    EXPECT_EQ(row.price, rows_of(job, {.paths = 1000})[0].price) << job;
    EXPECT_THAT(row.warnings, testing::Contains(HasSubstr("priced in double precision"))) << job;
  }
  const std::string parity = script("0", "x += spot() > 100", "pow(-1, x)");
  EXPECT_NEAR(rows_of(parity, {.paths = 1000, .precision = single})[0].price, rows_of(parity, {.paths = 1000})[0].price,
              1e-6);
}

}  // namespace
}  // namespace lockstep::test
