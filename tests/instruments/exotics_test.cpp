// Lookbacks, forward starts, cliquets, variance swaps and autocallables against formulas and plain arithmetic.
#include "tests/support/closed_forms.hpp"
#include "tests/support/jobs.hpp"

namespace lockstep::test {
namespace {

using testing::HasSubstr;

Row trade(std::string_view keys, std::string_view asset = flat_asset) {
  return rows_of(one_asset_job(fmt::format("{{{}}}", keys), asset))[0];
}

// The integral, over levels past `from`, of the chance of reaching them within a year.
double reach_beyond(double from, double to) {
  const auto chance = [](double level) {
    const double x = std::log(level / flat.spot);
    const double side = x < 0 ? -1 : 1;
    return phi(side * (flat.drift() - x) / flat.vol) +
           std::exp(2 * flat.drift() * x / (flat.vol * flat.vol)) * phi(-side * (flat.drift() + x) / flat.vol);
  };
  return flat.discount(1) * std::abs(integrate(chance, from, to));
}

TEST(Lookback, ContinuousHasNoStepBias) {
  const std::string keys = "type: lookback, expiry: 1, monitoring: continuous, ";
  const double forward = flat.discount(1) * flat.forward(1);
  EXPECT_TRUE(is_worth(trade(keys + "option: call, strike: 110"), reach_beyond(110, 800), 0.02));
  EXPECT_TRUE(is_worth(trade(keys + "option: put, strike: 95"), reach_beyond(95, 10), 0.02));
  EXPECT_TRUE(is_worth(trade(keys + "option: put, strike: floating, extreme: 120"),
                       120 * flat.discount(1) + reach_beyond(120, 800) - forward, 0.02));
  EXPECT_TRUE(is_worth(trade(keys + "option: call, strike: floating"),
                       forward - 100 * flat.discount(1) + reach_beyond(99.999999, 10), 0.03));
}

// With a bridge of constant variance, weekly steps would be 0.25 too high.
TEST(Lookback, UnderHestonTheBridgeFollowsTheSkew) {
  const auto with_steps = [](int steps) {
    return trade(fmt::format("type: lookback, option: call, strike: 100, expiry: 3M, monitoring: continuous, "
                             "simulation: {{steps_per_year: {}, paths: 2e5}}",
                             steps),
                 "model: {type: heston, v0: 0.04, kappa: 1, theta: 0.04, sigma: 1, rho: -0.9}");
  };
  EXPECT_TRUE(is_worth(with_steps(52), with_steps(1000).price, 0.01, 0.02));
}

TEST(Lookback, AScheduleSeesOnlyItsOwnTimes) {
  EXPECT_TRUE(is_worth(trade("type: lookback, option: call, strike: 80, expiry: 1, monitoring: [1]"),
                       flat.vanilla(80, 1), 0.03));
  EXPECT_TRUE(is_worth(trade("type: lookback, option: call, strike: 80, expiry: 1, monitoring: [-1], extreme: 90"),
                       10 * flat.discount(1), 0));
}

TEST(ForwardStart, IsAVanillaStruckLater) {
  const std::string keys = "type: forward_start, option: call, expiry: 1, moneyness: 1.1, start: ";
  EXPECT_TRUE(is_worth(trade(keys + "0.25"), std::exp(-flat.yield / 4) * flat.vanilla(110, 0.75), 0.02));
  EXPECT_TRUE(is_worth(trade(keys + "-0.25", fmt::format("fixings: {{-0.25: 90}}, {}", flat_asset)),
                       flat.vanilla(99, 1), 0.02));
}

TEST(Cliquet, WithLocalBoundsIsAStripOfCallSpreads) {
  const double spread = (flat.vanilla(98, 0.25) - flat.vanilla(105, 0.25)) / flat.discount(0.25);
  EXPECT_TRUE(
      is_worth(trade("type: cliquet, resets: {count: 4}, expiry: 1, notional: 100, local_floor: -2%, local_cap: 5%"),
               4 * flat.discount(1) * (spread - 2), 0.01));
}

TEST(VarianceSwap, AddsPastReturnsToThoseToCome) {
  const auto mean_square = [](double start, double time) {
    return std::pow(start + flat.drift() * time, 2) + flat.vol * flat.vol * time;
  };
  const double sum = std::pow(std::log(95 / 90.0), 2) + mean_square(std::log(100 / 95.0), 0.25) + mean_square(0, 0.5);
  EXPECT_TRUE(is_worth(trade("type: variance_swap, start: -0.75, fixings: {count: 3}, expiry: 0.75, strike: 20%, "
                             "notional: 100, annualisation: 2",
                             fmt::format("fixings: {{-0.75: 90, -0.25: 95}}, {}", flat_asset)),
                       100 * flat.discount(0.75) * (2 * sum / 3 - 0.04), 0.005));
}

// Today is a Monday. With no vol and no carry, the level stays at 100 / initial.
Row note(std::string_view fixings, std::string_view keys) {
  return rows_of(fmt::format(R"(
valuation_date: 2026-06-15
market: {{rate: 5%, assets: {{A: {{spot: 100, dividend_yield: 5%, fixings: {{{}}}, model: {{type: black_scholes, vol: 0}}}}}}}}
instruments:
  - {{type: autocallable, notional: 100, expiry: 2027-06-15, observations: [2025-12-15, 2026-06-12, 2027-06-15],
     autocall_level: 1, coupon: [1%, 2%, 4%], coupon_level: 80%, {}}})",
                             fixings, keys))[0];
}

TEST(Autocallable, RemembersMissedCoupons) {
  EXPECT_TRUE(
      is_worth(note("2025-12-15: 80, 2026-06-12: 80", "initial: 110, memory: true"), 107 * flat.discount(1), 0));
  EXPECT_TRUE(
      is_worth(note("2025-12-15: 80, 2026-06-12: 88", "initial: 110, memory: true"), 104 * flat.discount(1), 0));
  EXPECT_TRUE(is_worth(note("2025-12-15: 80, 2026-06-12: 80", "initial: 110"), 104 * flat.discount(1), 0));
}

TEST(Autocallable, NumbersThatDifferByObservationNeedTheTimesInOrder) {
  const auto job = [](std::string_view times, std::string_view keys) {
    return one_asset_job(fmt::format(
        "{{type: autocallable, initial: 100, notional: 100, expiry: 2, observations: {}, {}}}", times, keys));
  };
  for (const auto& [key, others] : {std::pair("autocall_level", "coupon: 5%, coupon_level: 80%"),
                                    {"coupon_level", "coupon: 5%"},
                                    {"coupon", "coupon_level: 80%"}}) {
    const std::string differing = fmt::format("{}: [9%, 8%], {}", key, others);
    EXPECT_THAT(faults_of(job("[2, 1]", differing)), HasSubstr(fmt::format("in order of time, since {} goes", key)));
    EXPECT_EQ(faults_of(job("[1, 2]", differing)), "");
  }
  const std::string alike = "autocall_level: 1, coupon: [5%, 5%], coupon_level: 80%";
  EXPECT_EQ(price(parse(job("[2, 1]", alike))).digest, price(parse(job("[1, 2]", alike))).digest);
}

TEST(Autocallable, OnceCalledItNeedsNoFixingsAndExpiresWhenPaid) {
  EXPECT_EQ(note("2025-12-15: 110", "initial: 110, knock_in: {level: 60%, monitoring: {every: 1D, start: -1Y}}").status,
            Status::expired);
  const std::string late = "2025-12-15: 120, 2026-06-12: 120";
  EXPECT_TRUE(is_worth(note(late, "initial: 110, first_call: 2, payment_lag: 3"), 102 * flat.discount(2.0 / 365), 0));
  EXPECT_TRUE(is_worth(note(late, "initial: 110, first_call: 2, payment_lag: 1"), 102, 0));
  EXPECT_EQ(note(late, "initial: 110, first_call: 2").status, Status::expired);
  EXPECT_THAT(JobError(note("", "initial: 110").faults).what(), HasSubstr("fixings of A at 2025-12-15, 2026-06-12"));
}

TEST(Autocallable, LosesPrincipalOnlyIfKnockedIn) {
  const std::string low = "2025-12-15: 70, 2026-06-12: 100";
  const auto repays = [&](std::string_view knock_in) {
    return note(low, fmt::format("initial: 200, put_strike: 80%, knock_in: {}", knock_in)).price / flat.discount(1);
  };
  EXPECT_NEAR(repays("{level: 40%}"), 100, 1e-10);
  EXPECT_NEAR(repays("{level: 50%}"), 62.5, 1e-10);
  EXPECT_NEAR(repays("{level: 40%, monitoring: [2025-12-15]}"), 62.5, 1e-10);
  EXPECT_NEAR(repays("{level: 40%, monitoring: continuous, touched: true}"), 62.5, 1e-10);
}

}  // namespace
}  // namespace lockstep::test
