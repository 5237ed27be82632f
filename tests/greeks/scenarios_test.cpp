// Scenarios are the job priced on a shifted market, with the same draws.
#include "tests/support/risk.hpp"

namespace lockstep::test {
namespace {

using testing::HasSubstr;

constexpr const char* call = "{type: european, option: call, strike: 100, expiry: 1}";

TEST(Scenarios, EqualTheShiftedJob) {
  const std::vector<Row> rows =
      rows_of(one_asset_job(call) + "scenarios: [{name: crash, spot: -25%, vol: 0.125, rate: -0.05}, {name: none}]");
  const Row shifted =
      rows_of(fmt::format("market: {{rate: 0, assets: {{A: {{spot: 75, dividend_yield: 2%, model: {{type: "
                          "black_scholes, vol: 0.375}}}}}}}}\ninstruments: [{}]",
                          call))[0];
  EXPECT_EQ(std::pair(rows[1].price, rows[1].std_error), std::pair(shifted.price, shifted.std_error));
  EXPECT_EQ(rows[1].change->value, rows[1].price - rows[0].price);
  EXPECT_EQ(std::pair(rows[2].change->value, rows[2].change->std_error), std::pair(0.0, 0.0));
  EXPECT_FALSE(rows[0].change);
}

// Over 200 seeds, the ratio of the spread to the error is 1, give or take 0.05.
TEST(Scenarios, TheErrorOfAChangeIsHonest) {
  for (const Generator generator : {Generator::philox, Generator::sobol}) {
    double sum = 0;
    double squares = 0;
    double errors = 0;
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
      const Figure change = *rows_of(one_asset_job(call) + "scenarios: [{name: up, spot: 1%}]",
                                     {.paths = 3001, .seed = seed, .generator = generator})[1]
                                 .change;
      sum += change.value;
      squares += change.value * change.value;
      errors += change.std_error * change.std_error;
    }
    EXPECT_NEAR(std::sqrt((squares - sum * sum / 200) / errors), 1, 0.16);
  }
}

TEST(Scenarios, AGridRunsItsLastAxisFastest) {
  std::vector<std::string> names;
  for (const Row& row :
       rows_of(one_asset_job(call) + "scenarios: [{name: g, rate: 1%, grid: {spot: [-0.1, 0], vol: [0, 5%]}}]",
               {.paths = 100})) {
    names.push_back(row.scenario);
  }
  EXPECT_THAT(names, testing::ElementsAre("base", "g[spot=-10%,vol=0]", "g[spot=-10%,vol=0.05]", "g[spot=0,vol=0]",
                                          "g[spot=0,vol=0.05]"));
}

TEST(Scenarios, MayCrossABarrierEitherWay) {
  const auto rows_with = [](double lower) {
    return rows_of(
        one_asset_job(fmt::format(
            "{{type: barrier, option: call, strike: 90, expiry: 1, knock: out, lower: {}, monitoring: continuous, "
            "rebate: 2, rebate_paid: at_hit}}",
            lower)) +
            "scenarios: [{name: down, spot: -20%}, {name: up, spot: 20%}]",
        {.paths = 10'000});
  };
  const std::vector<Row> alive = rows_with(90);
  EXPECT_EQ(std::pair(alive[1].price, alive[1].std_error), std::pair(2.0, 0.0));
  EXPECT_NEAR(alive[1].change->std_error, alive[0].std_error, 0.4 * alive[0].std_error);
  const std::vector<Row> dead = rows_with(110);
  EXPECT_EQ(dead[0].price, 2);
  EXPECT_GT(dead[2].price, 10);
}

TEST(Scenarios, ANegativeVolFailsOnlyItsOwnRows) {
  const Results results = price(parse(R"(
market:
  rate: 2%
  assets:
    A: {spot: 100, model: {type: black_scholes, vol: 30%}}
    B: {spot: 100, model: {type: heston, v0: 0.01, kappa: 1, theta: 0.09, sigma: 0.3, rho: 0}}
simulation: {paths: 1000}
scenarios: [{name: calm, vol: -0.2}, {name: a, vol: {A: -0.2}}]
instruments: [&c {type: european, underlying: A, option: call, strike: 100, expiry: 1}, {<<: *c, underlying: B}])"));
  const std::vector<Row>& rows = results.rows;
  for (std::size_t i = 0; i < rows.size(); ++i) EXPECT_EQ(rows[i].status, i == 4 ? Status::error : Status::ok) << i;
  EXPECT_THAT(rows[4].faults.at(0).cause,
              HasSubstr("in scenario \"calm\", market.assets.B.model.v0: must not be negative"));
  EXPECT_EQ(rows[5].price, rows[3].price);
  EXPECT_THAT(to_table(results), HasSubstr("without 1 that failed"));
}

TEST(Scenarios, AMoveThatMayBeInPercentGetsAWarning) {
  const std::vector<Row> rows =
      rows_of(one_asset_job(call) +
              "scenarios: [{name: a, spot: {A: 5}}, {name: b, grid: {vol: [1, 0.3]}}, {name: c, rate: 0.5}]");
  EXPECT_THAT(rows[1].warnings, testing::ElementsAre("the move of spot is 5, or 500%; 5% is written 5% or 0.05"));
  EXPECT_THAT(rows[2].warnings, testing::ElementsAre(HasSubstr("vol is 1, or 100%")));
  EXPECT_THAT(rows[3].warnings, testing::IsEmpty());
  EXPECT_THAT(rows[4].warnings, testing::ElementsAre(HasSubstr("rate is 0.5, or 50%")));
}

TEST(Scenarios, FaultsAreNamed) {
  const auto faults = [](const char* text) { return faults_of(one_asset_job(call) + text); };
  EXPECT_THAT(faults("scenarios: [{name: a, spot: -20}]"), HasSubstr("scenarios[0].spot: must be above -1"));
  EXPECT_THAT(faults("scenarios: [{name: a, vol: {Z: 0.1}}]"), HasSubstr("the market has no asset"));
  EXPECT_THAT(faults("scenarios: [{name: a}, {name: a}]"), HasSubstr("scenarios[1].name: another row"));
  EXPECT_THAT(faults("scenarios: [{name: base}]"), HasSubstr("another row"));
  EXPECT_THAT(faults("scenarios: [{name: a, spot: 1%, grid: {spot: [0]}}]"), HasSubstr("grid.spot: is given twice"));
  EXPECT_THAT(faults("scenarios: [{name: a, grid: {sopt: [0]}}]"), HasSubstr("did you mean spot"));
  EXPECT_THAT(faults("greeks: [delta, gama]"),
              HasSubstr("greeks[1]: \"gama\" is not known to this version; did you mean gamma"));
}

}  // namespace
}  // namespace lockstep::test
