// A scenario's `advance` gives the job that would be written on the later day.
#include "tests/support/closed_forms.hpp"
#include "tests/support/random_jobs.hpp"
#include "tests/support/risk.hpp"

namespace lockstep::test {
namespace {

using testing::HasSubstr;

constexpr double week = 7.0 / 365;

std::string dated_job(std::string_view date, std::string_view asset, std::string_view trade) {
  return fmt::format(
      "valuation_date: {}\nsimulation: {{paths: 4096, steps_per_year: 52, training_paths: 8192}}\n"
      "market: {{rate: 3%, assets: {{A: {{{}}}}}}}\ninstruments: [{{{}}}]\n",
      date, asset, trade);
}

// Monday 15 June is today, and the spot falls on Monday 22 June.
Row rolled(std::string_view trade, std::string_view model = models[2]) {
  return rows_of(dated_job("2026-06-15", fmt::format("spot: 100, model: {}", model), trade) +
                 "scenarios: [{name: later, advance: 1W, spot: -4%}]")[1];
}

Row by_hand(std::string_view trade, std::string_view model = models[2]) {
  std::string fixings;
  for (int day = 15; day < 22; ++day) fixings += fmt::format("2026-06-{}: 100, ", day);
  return rows_of(dated_job("2026-06-22", fmt::format("spot: 96, fixings: {{{}}}, model: {}", fixings, model),
                           fmt::format("start: 2026-06-15, {}", trade)))[0];
}

TEST(PassingTime, EveryInstrumentIsTheLaterDaysLiveTrade) {
  for (const char* trade : {
           "type: asian, option: call, strike: 97, expiry: 2026-06-29, fixings: {every: 1D}",
           "type: lookback, option: put, strike: floating, expiry: 2026-07-15, monitoring: continuous",
           "type: barrier, option: put, strike: 100, knock: in, upper: 100, monitoring: continuous, expiry: 2026-07-15",
           ("type: barrier, option: call, strike: 90, knock: out, lower: 92, monitoring: {every: 1D}, "
            "expiry: 2026-07-15"),
           "type: forward_start, option: put, moneyness: 1, expiry: 2026-09-15",
           "type: cliquet, resets: {every: 1W}, expiry: 2026-07-13, notional: 100, local_floor: -5%, local_cap: 2%",
           "type: variance_swap, fixings: {every: 1D}, expiry: 2026-07-15, strike: 20%, notional: 100",
           "type: american, option: put, strike: 98, expiry: 2026-08-15",
           ("type: autocallable, initial: 100, notional: 100, observations: [2026-06-18, 2026-08-18], "
            "expiry: 2026-08-18, autocall_level: [1.1, 0.9], coupon: 5%, coupon_level: [1.05, 0.8], memory: true"),
           "type: script, events: [{at: [2026-07-15], do: pay highest() - spot()}]",
       }) {
    const bool starts_today = std::string_view(trade).starts_with("type: forward_start");
    const Row later = rolled(starts_today ? fmt::format("start: 2026-06-15, {}", trade) : trade);
    const Row expected = by_hand(trade);
    EXPECT_TRUE(is_worth(later, expected.price, 0.2, 4 * expected.std_error)) << trade;
    EXPECT_EQ(later.paid, 0) << trade;
  }
}

TEST(PassingTime, WhatIsPaidOnTheWayEarnsNothingAndCountsInTheChange) {
  const std::vector<Row> rows =
      rows_of(one_asset_job("{type: european, option: call, strike: 90, expiry: 0.25, quantity: 2},"
                            "{type: script, events: [{at: [0, 0.4, 0.5, 1], do: pay spot() * time + 1}]},"
                            "{type: bermudan, option: put, strike: 110, expiry: 0.25, exercise: [0.25]},"
                            "{type: european, option: call, strike: 90, expiry: 0.25, payment: 0.75}") +
              "scenarios: [{name: later, advance: 0.5, spot: 10%}]");
  EXPECT_EQ(std::tuple(rows[1].status, rows[1].price, rows[1].paid), std::tuple(Status::expired, 0.0, 20.0));
  EXPECT_EQ(rows[1].change->value, 20 - rows[0].price);
  EXPECT_NEAR(*rows[3].paid, 1 + 41, 1e-9);
  EXPECT_TRUE(is_worth(rows[3], 56 + 110 * std::exp(-0.01) + std::exp(-0.025), 0.03));
  EXPECT_EQ(rows[5].paid, 10);
  EXPECT_TRUE(is_worth(rows[7], 10 * std::exp(-0.05 * 0.25), 0, 1e-12));
  EXPECT_EQ(rows[7].paid, 0);
}

TEST(PassingTime, KeepsEachDatesForwardRateAndVariance) {
  const std::string job = one_asset_job("{type: european, option: call, strike: 100, expiry: 3}",
                                        "dividends: {0.5: 9}, dividend_yield: {0.5: 4%, 2: 1%}, "
                                        "model: {type: black_scholes, vol: {0.5: 40%, 2: 25%}}",
                                        "{0.5: 8%, 2: 4%}");
  const Row later = rows_of(job + "scenarios: [{name: later, advance: 0.75}]", {.generator = Generator::sobol})[1];
  const auto passed = [](double first, double second) { return 0.5 * first + (2 * second - 0.5 * first) / 6; };
  const double interest = 0.12 - passed(0.08, 0.04);
  const double forward = 100 * std::exp(interest - 0.03 + passed(0.04, 0.01));
  EXPECT_TRUE(is_worth(later, std::exp(-interest) * black(forward, 100, 3 * 0.0625 - passed(0.16, 0.0625)), 0.002));
}

TEST(PassingTime, EachStrikeOfASmileLosesItsOwnVariance) {
  for (const char* asset : {"model: {type: local_vol, surface: {expiries: [0.25, 1], strikes: [80, 100, 120], vols: "
                            "[[34%, 30%, 28%], [28%, 25%, 24%]]}}",
                            "model: {type: local_vol}, quotes: [{expiry: 0.25, strike: 80, vol: 34%}, {expiry: 0.25, "
                            "strike: 100, vol: 30%}, "
                            "{expiry: 1, strike: 80, vol: 28%}, {expiry: 1, strike: 100, vol: 25%}]"}) {
    const Row later = rows_of(one_asset_job("{type: european, option: put, strike: 80, expiry: 1}", asset, "0") +
                                  "scenarios: [{name: later, advance: 0.25}]",
                              {.paths = 65'536, .generator = Generator::sobol})[1];
    EXPECT_TRUE(is_worth(later, black(100, 80, 0.28 * 0.28 - 0.34 * 0.34 / 4, -1), 0.01, 0.02));
  }
}

// Were the draws not kept, the change would have 1.4 times the price's error.
TEST(PassingTime, KeepsTheDrawsUnderEveryModel) {
  for (const std::string_view model : models) {
    const Row later = rolled("type: asian, option: put, strike: 100, expiry: 2026-12-15, fixings: {every: 1D}", model);
    EXPECT_LT(later.change->std_error, 0.75 * later.std_error) << model;
  }
}

TEST(PassingTime, AnAmericanKeepsItsDates) {
  const auto later = [](std::string_view start, std::string_view advance) {
    const std::string put = fmt::format("type: american, option: put, strike: 150, start: {}, expiry: 1Y", start);
    return rows_of(dated_job("2026-06-15", "spot: 100, model: {type: black_scholes, vol: 20%}", put) +
                   fmt::format("scenarios: [{{name: later, advance: {}}}]", advance))[1];
  };
  EXPECT_TRUE(is_worth(later("2026-12-15", "2026-08-15"), 150 * std::exp(-0.03 * 122 / 365) - 100 + 0.02, 0.3, 0.03));
  const Row tomorrow = rolled("type: american, option: put, strike: 104, expiry: 1Y", models[0]);
  EXPECT_LT(tomorrow.change->std_error, 0.75 * tomorrow.std_error);
}

TEST(PassingTime, ATradeInTwoCurrenciesKeepsItsDatesAndIsPaid) {
  const std::vector<Row> rows = rows_of(
      "valuation_date: 2026-06-12\nscenarios: [{name: later, advance: 1W}]\nsimulation: {paths: 2000}\n"
      "market: {currency: USD, rate: 0, currencies: {EUR: {rate: 0}}, assets: {EURUSD: {pair: [EUR, USD], spot: 1.25, "
      "model: {type: black_scholes, vol: 10%}}}}\n"
      "instruments: [{type: european, option: call, strike: 1, expiry: 2026-06-15},\n"
      "  {type: european, option: call, strike: 1.25, expiry: 1M},\n"
      "  {type: european, option: call, strike: 1.25, expiry: 2026-07-12}]");
  EXPECT_EQ(rows[1].paid, 0.25);
  EXPECT_EQ(rows[3].price, rows[5].price);
}

TEST(PassingTime, AFundingSpreadKeepsItsForwards) {
  const std::vector<Row> rows =
      rows_of(one_asset_job("{type: script, funding_spread: {0.5: 1%, 2: 3%}, events: [{at: 2, do: pay 100}]}") +
              "scenarios: [{name: later, advance: 0.5}]");
  EXPECT_NEAR(rows[1].price, rows[0].price * std::exp(0.5 * 0.06), 1e-9);
}

// Past its strikes, the first smile would have the shape of the second.
TEST(PassingTime, AShortSmileNeedNotReachAsFarAsALongOne) {
  const auto later = [](std::string_view wing) {
    const std::string asset = fmt::format(
        "model: {{type: local_vol}}, quotes: [{}{{expiry: 0.25, strike: 90, vol: 33%}}, {{expiry: 0.25, strike: 100, "
        "vol: 30%}}, {{expiry: 1, strike: 70, vol: 35%}}, {{expiry: 1, strike: 90, vol: 27.5%}}, {{expiry: 1, strike: "
        "100, vol: 25%}}]",
        wing);
    return rows_of(one_asset_job("{type: european, option: put, strike: 70, expiry: 1}", asset, "0") +
                       "scenarios: [{name: later, advance: 0.25}]",
                   {.paths = 4096, .generator = Generator::sobol})[1];
  };
  EXPECT_NEAR(later("").price, later("{expiry: 0.25, strike: 70, vol: 42%}, ").price, 1e-4);
}

TEST(PassingTime, ARowDoesNotDependOnTheBookOrItsGreeks) {
  const char* const own = "{type: asian, option: call, strike: 100, expiry: 1, fixings: [0.1, 0.2, 1]}";
  const char* const like = "{type: asian, option: call, strike: 100, expiry: 1, fixings: [0.1, 1]}, ";
  const std::string later = "scenarios: [{name: later, advance: 0.5}]\n";
  const Row alone = rows_of(one_asset_job(own) + later, {.paths = 2000})[1];
  const Row beside = rows_of(one_asset_job(like + std::string(own)) + later + "greeks: all", {.paths = 2000})[3];
  EXPECT_EQ(alone.price, beside.price);
}

TEST(PassingTime, HasTheGreeksOfTheLaterDayUnlessTheyAreTurnedOff) {
  const std::string job = one_asset_job("{type: european, option: call, strike: 100, expiry: 1}") +
                          "scenarios: [{name: later, advance: 0.5}]\ngreeks: [delta, theta]\n";
  const Row later = rows_of(job, {.paths = 20'000})[1];
  const Row expected =
      rows_of(one_asset_job("{type: european, option: call, strike: 100, expiry: 0.5}") + "greeks: [delta, theta]",
              {.paths = 20'000})[0];
  EXPECT_NEAR(greek_of(later, Greek::delta, "A").value, greek_of(expected, Greek::delta, "A").value, 1e-9);
  EXPECT_NEAR(greek_of(later, Greek::theta).value, greek_of(expected, Greek::theta).value, 1e-7);
  const std::vector<Row> without = rows_of(job + "scenario_greeks: false", {.paths = 2000});
  EXPECT_EQ(std::pair(without[0].greeks.size(), without[1].greeks.size()), std::pair(2UL, 0UL));
}

// With no vol, a trade that is paid nothing on the way only earns the rate.
TEST(PassingTime, RatesThatArePassedFixAtTheirForwards) {
  const std::string legs =
      "legs: [{notional: -100, rate: 2%, periods: [1.5], }, {notional: 100, rate: floating, periods: [1.5]}]";
  const std::vector<Row> rows = rows_of(fmt::format(
      "market: {{rate: {{1: 5%, 2: 4%}}}}\nscenarios: [{{name: later, advance: 1W}}, {{name: up, advance: 1W, rate: "
      "1%}}]\n"
      "instruments: [{{type: swap, {0}}}, {{type: swap, legs: [{{notional: 100, rate: overnight, periods: [1.5]}}]}},\n"
      "  {{type: cap, notional: 100, strike: 2%, periods: [1.5]}}, {{type: swaption, exercise: [0], {0}}}]",
      legs));
  for (std::size_t i = 0; i < rows.size(); i += 3)
    EXPECT_NEAR(rows[i + 1].price + *rows[i + 1].paid, rows[i].price * std::exp(0.05 * week), 1e-9) << rows[i].id;
  EXPECT_NEAR(rows[2].price, rows[1].price * std::exp(-0.01 * (1.5 - week)), 1e-9);
}

TEST(PassingTime, WarnsOfARightThatItPasses) {
  const std::vector<Row> rows =
      rows_of(one_asset_job("{type: bermudan, option: put, strike: 150, expiry: 2, exercise: [0.1, 2]}") +
                  "scenarios: [{name: before, advance: 0.05}, {name: after, advance: 0.2}]",
              {.paths = 2000});
  EXPECT_THAT(rows[1].warnings, testing::IsEmpty());
  EXPECT_THAT(rows[2].warnings, testing::ElementsAre(HasSubstr("go on past dates")));
}

// With known rates, the receiver's best date is the first, and the payer's the last.
TEST(PassingTime, WarnsOfACertainExerciseThatItPasses) {
  const auto warnings_after = [](double notional, double advance) {
    return rows_of(fmt::format(
        "market: {{rate: {{1: 1%, 2: 1%, 3: 5%}}}}\nscenarios: [{{name: later, advance: {}}}]\n"
        "instruments: [{{type: swaption, exercise: [1, 2], legs: [\n"
        "  {{notional: {}, rate: 8%, periods: [1, 2, 3]}}, {{notional: {}, rate: floating, periods: [1, 2, 3]}}]}}]",
        advance, notional, -notional))[1]
        .warnings;
  };
  const auto warns = testing::Contains(HasSubstr("would be exercised or called with a chance of 100%"));
  EXPECT_THAT(warnings_after(100, 1.5), warns);
  EXPECT_THAT(warnings_after(100, 0.5), testing::Not(warns));
  EXPECT_THAT(warnings_after(-100, 1.5), testing::Not(warns));
  EXPECT_THAT(warnings_after(-100, 2.5), testing::Not(warns));
}

}  // namespace
}  // namespace lockstep::test
