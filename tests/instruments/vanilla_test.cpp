// Europeans, digitals and Asians against closed forms and parities.
#include "tests/support/closed_forms.hpp"
#include "tests/support/jobs.hpp"

namespace lockstep::test {
namespace {

TEST(European, MatchesBlackScholes) {
  const auto rows = rows_of(one_asset_job(R"(
      {type: european, option: call, strike: 110, expiry: 2}, {type: european, option: put, strike: 90, expiry: 6M},
      {type: european, option: call, strike: 110, expiry: 2, payment: 3, quantity: -10})"));
  EXPECT_TRUE(is_worth(rows[0], flat.vanilla(110, 2), 0.03));
  EXPECT_TRUE(is_worth(rows[1], flat.vanilla(90, 0.5, -1), 0.01));
  EXPECT_NEAR(rows[2].price, -10 * flat.discount(1) * rows[0].price, 1e-10);
  EXPECT_NEAR(rows[2].std_error, 10 * flat.discount(1) * rows[0].std_error, 1e-10);
}

TEST(European, CallLessPutIsTheForwardAndDigitalsMakeTheCall) {
  const auto rows = rows_of(one_asset_job(R"(
      {type: european, option: call, strike: 105, expiry: 1}, {type: european, option: put, strike: 105, expiry: 1},
      {type: european, option: call, strike: 0, expiry: 1},
      {type: digital, option: call, strike: 105, expiry: 1, pays: asset},
      {type: digital, option: call, strike: 105, expiry: 1, cash: 105},
      {type: digital, option: put, strike: 105, expiry: 1, cash: 105})"));
  EXPECT_TRUE(is_worth(rows[2], flat.discount(1) * flat.forward(1), 0.03));
  EXPECT_NEAR(rows[0].price - rows[1].price, rows[2].price - 105 * flat.discount(1), 1e-10);
  EXPECT_NEAR(rows[3].price - rows[4].price, rows[0].price, 1e-10);
  EXPECT_NEAR(rows[4].price + rows[5].price, 105 * flat.discount(1), 1e-10);
  EXPECT_TRUE(is_worth(rows[4], 105 * flat.discount(1) * phi((std::log(100 / 105.0) + flat.drift()) / flat.vol), 0.06));
}

TEST(European, ExpiryTodayIsCertainAndEarlierIsExpired) {
  const auto rows = rows_of(one_asset_job(R"(
      {type: european, option: call, strike: 90, expiry: 0}, {type: digital, option: call, strike: 100, expiry: 0},
      {type: european, option: call, strike: 90, expiry: -1D})"));
  EXPECT_TRUE(is_worth(rows[0], 10, 0));
  EXPECT_TRUE(is_worth(rows[1], 0, 0));
  EXPECT_EQ(rows[2].status, Status::expired);
  EXPECT_EQ(rows[2].paths, 0);
}

TEST(European, FollowsCurves) {
  const auto rows = rows_of(one_asset_job(
      "{type: european, option: call, strike: 100, expiry: 1.5}, {type: european, option: put, strike: 100, expiry: 3}",
      "dividend_yield: {1: 1%, 2: 3%}, model: {type: black_scholes, vol: {1: 30%, 2: 25%}}", "{1: 2%, 2: 4%}"));
  EXPECT_TRUE(is_worth(rows[0], std::exp(-0.05) * black(100 * std::exp(0.05 - 0.035), 100, 0.1075), 0.03));
  EXPECT_TRUE(is_worth(rows[1], std::exp(-0.12) * black(100 * std::exp(0.03), 100, 0.1875, -1), 0.03));
}

TEST(Asian, GeometricMatchesItsClosedFormAndLiesBelowArithmetic) {
  const auto rows = rows_of(one_asset_job(R"(
      {type: asian, option: call, strike: 100, expiry: 1, fixings: {count: 12}, average: geometric},
      {type: asian, option: call, strike: 100, expiry: 1, fixings: {count: 12}})"));
  const double variance = flat.vol * flat.vol * 13 * 25 / (6 * 12 * 12);
  const double forward = 100 * std::exp(flat.drift() * 13 / 24 + variance / 2);
  EXPECT_TRUE(is_worth(rows[0], flat.discount(1) * black(forward, 100, variance), 0.011));
  EXPECT_GT(rows[1].price, rows[0].price);
}

TEST(Asian, FloatingCallLessPutIsTheLevelLessTheAverage) {
  const auto rows = rows_of(one_asset_job(R"(
      {type: asian, option: call, strike: floating, expiry: 1, fixings: [0.5, 0.25]},
      {type: asian, option: put, strike: floating, expiry: 1, fixings: [0.5, 0.25]})"));
  const double value = flat.discount(1) * (flat.forward(1) - (flat.forward(0.25) + flat.forward(0.5)) / 2);
  EXPECT_NEAR(rows[0].price - rows[1].price, value, 4 * (rows[0].std_error + rows[1].std_error));
}

TEST(Asian, PastFixingsMoveTheStrike) {
  const std::string asian = "{type: asian, option: call, strike: 100, expiry: 1, fixings: [-0.5, 0, 1]}";
  const auto rows = rows_of(one_asset_job(asian, fmt::format("fixings: {{-0.5: 90}}, {}", flat_asset)));
  EXPECT_TRUE(is_worth(rows[0], flat.vanilla(110, 1) / 3, 0.01));
  EXPECT_THAT(faults_of(one_asset_job(asian)), testing::HasSubstr("needs the fixing of A at time -0.5"));
}

}  // namespace
}  // namespace lockstep::test
