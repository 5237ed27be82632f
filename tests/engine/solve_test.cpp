// Solving for a term: how many prices that takes, its error, and when there is no solution.
#include "engine/analyses/root_search.hpp"
#include "tests/support/closed_forms.hpp"
#include "tests/support/risk.hpp"

namespace lockstep::test {
namespace {

std::pair<Root, int> search(double start, double target, double error, const std::function<double(double)>& price) {
  int prices = 1;
  Root root = find_root(start, {price(start), error}, target, [&](double term) -> std::optional<Figure> {
    if (std::isnan(price(term))) return std::nullopt;
    ++prices;
    return Figure{price(term), error};
  });
  return {std::move(root), prices};
}

TEST(Solve, ALinearTermTakesThreePrices) {
  for (const double start : {0.02, 0.0, -3.0, 0.0105}) {
    for (const double error : {0.0, 0.03}) {
      const auto [root, prices] = search(start, 98.5, error, [](double coupon) { return 91 + 710 * coupon; });
      ASSERT_TRUE(root.term);
      EXPECT_NEAR(root.term->value, 7.5 / 710, 1e-12);
      EXPECT_NEAR(root.term->std_error, error / 710, 1e-12);
      EXPECT_EQ(prices, 3);
    }
  }
}

TEST(Solve, ItKeepsToTermsThatATradeCanHaveAndGetsOffAPlateau) {
  const auto [root, prices] = search(100, 1, 1e-3, [](double term) { return std::sqrt(term); });
  EXPECT_NEAR(root.term.value_or(Figure()).value, 1, 1e-5);
  EXPECT_NEAR(root.term.value_or(Figure()).std_error, 2e-3, 1e-4);
  EXPECT_LT(prices, 20);
  const auto in_floats = [](double term) { return static_cast<float>(90 + term); };
  EXPECT_NEAR(search(1, 99.1, 0, in_floats).first.term.value_or(Figure()).value, 9.1, 1e-4);
  const auto plateau = [](double term) { return std::max(60 - term, 0.0); };
  EXPECT_NEAR(search(100, 5, 0, plateau).first.term.value_or(Figure()).value, 55, 1e-9);
}

TEST(Solve, ItSaysWhyThereIsNoSolution) {
  EXPECT_THAT(search(1, -1, 0.01, [](double x) { return x * x; }).first.failure, testing::HasSubstr("never reach -1"));
  EXPECT_THAT(search(1, 0.5, 0.01, [](double x) { return x > 2 ? 1 : 0; }).first.failure,
              testing::HasSubstr("jumps from 0 to 1"));
  EXPECT_THAT(search(1, 3, 0.01, [](double) { return 3; }).first.failure, testing::HasSubstr("does not change"));
  EXPECT_THAT(search(100, 0, 0, [](double x) { return std::pow(std::max(130 - x, 0.0), 1.1); }).first.failure,
              testing::HasSubstr("no single solution"));
  const Row row =
      rows_of(one_asset_job("{type: european, option: call, strike: 100, expiry: 1, solve: {for: strike, price: 200}}"),
              {.paths = 1000})[0];
  ASSERT_EQ(row.status, Status::error);
  EXPECT_EQ(
      rows_of(one_asset_job("{type: touch, knock: in, paid: at_hit, upper: 130, monitoring: continuous, expiry: 1, "
                            "solve: {for: upper, price: 1}}"),
              {.paths = 1000})[0]
          .status,
      Status::error);
  EXPECT_THAT(row.faults[0].cause, testing::HasSubstr("no solution"));
  EXPECT_THAT(faults_of(one_asset_job("{type: forward, strike: 1, expiry: 1, solve: {for: expiry, price: 0}}")),
              testing::HasSubstr("this trade has strike"));
}

TEST(Solve, ATradeHasExpiredOnlyIfItHasAtEveryTerm) {
  const std::vector<Row> rows = rows_of(
      one_asset_job(
          "{type: autocallable, initial: 100, notional: 100, expiry: 1, observations: [-0.5, 0.5, 1], coupon: 9%, "
          "coupon_level: 0, autocall_level: 0.9, solve: {for: autocall_level, price: 110}},"
          "{type: forward, strike: 100, expiry: -1, solve: {for: strike, price: 0}}",
          std::string(flat_asset) + ", fixings: {-0.5: 92}"),
      {.paths = 4096});
  EXPECT_TRUE(rows[0].solved);
  EXPECT_NEAR(rows[0].price, 110, 0.1);
  EXPECT_EQ(rows[1].status, Status::expired);
}

TEST(Solve, TheErrorOfAStrikeIsItsSpreadOverSeeds) {
  const std::string job = one_asset_job(fmt::format(
      "{{type: european, option: call, strike: 100, expiry: 1, quantity: -2, solve: {{for: strike, price: {}}}}}",
      -2 * flat.vanilla(120, 1)));
  double squares = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const Figure solved = rows_of(job, {.paths = 4096, .seed = seed})[0].solved.value_or(Figure());
    squares += std::pow((solved.value - 120) / solved.std_error, 2) / 100;
  }
  EXPECT_NEAR(std::sqrt(squares), 1, 0.2);
}

TEST(Solve, TheRowItsRiskAndItsPathsAreThoseOfTheSolvedTrade) {
  const auto job_with = [](double level, const char* more) {
    return parse(one_asset_job(fmt::format(
                     "{{type: autocallable, initial: 100, notional: 100, expiry: 1, observations: {{count: 4}}, "
                     "autocall_level: 1, "
                     "coupon: 2%, coupon_level: 0.7, knock_in: {{level: {}, monitoring: {{count: 12}}}}{}}}",
                     level, more)) +
                     "\ngreeks: [delta]\nscenarios: [{name: down, spot: -10%}]",
                 {.paths = 20'000});
  };
  Engine engine({.device = Device::cpu});
  const Job solving = job_with(0.6, ", solve: {for: knock_in.level, price: 98}");
  const std::vector<Row> rows = engine.price(solving).rows;
  ASSERT_TRUE(rows[0].solved);
  EXPECT_NEAR(rows[0].price, 98, 0.1 * rows[0].std_error);
  const Job given = job_with(rows[0].solved->value, "");
  const std::vector<Row> expected = engine.price(given).rows;
  for (const std::size_t i : {0, 1}) {
    EXPECT_EQ(rows[i].price, expected[i].price);
    EXPECT_EQ(greek_of(rows[i], Greek::delta, "A").value, greek_of(expected[i], Greek::delta, "A").value);
  }
  EXPECT_EQ(rows[1].change->std_error, expected[1].change->std_error);
  EXPECT_EQ(engine.paths(solving, std::nullopt, 0, 200).values, engine.paths(given, std::nullopt, 0, 200).values);
}

}  // namespace
}  // namespace lockstep::test
