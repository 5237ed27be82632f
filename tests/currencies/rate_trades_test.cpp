// Swaps, caps, floors and swaptions, against sums worked out by hand, parities and a grid.
#include "tests/support/currency_markets.hpp"
#include "tests/support/risk.hpp"

namespace lockstep::test {
namespace {

using testing::HasSubstr;

constexpr const char* hull_white = "rate: 3%, rate_model: {type: hull_white, reversion: 5%, vol: 1%}";

std::string rate_job(std::string_view market, std::string_view trades, std::string_view more = "") {
  return fmt::format("market: {{currency: USD, {}}}\ninstruments: [{}]\n{}", market, trades, more);
}

// It pays the fixed rate each year up to 6, and receives the floating one each half.
std::string payer_legs(double rate, double start, double notional = 100) {
  return fmt::format(
      "legs: [{{notional: {0}, rate: {1}, periods: {{every: 1Y, start: {2}, end: 6}}}}, "
      "{{notional: {3}, rate: floating, periods: {{every: 6M, start: {2}, end: 6}}}}]",
      -notional, rate, start, notional);
}

TEST(Swap, AccruesByEachDayCount) {
  // From the last day of February in a leap year to the last of the next March.
  const std::map<std::string, double> years = {{"act/365", 396 / 365.0},
                                               {"Actual/360", 396 / 360.0},
                                               {"30/360", (360 + 30 + 2) / 360.0},
                                               {"30E/360", (360 + 30 + 1) / 360.0},
                                               {"ACT/ACT", 307 / 366.0 + 89 / 365.0}};
  for (const auto& [count, accrual] : years) {
    const std::string swap = fmt::format(
        "{{type: swap, start: 2028-02-29, legs: [{{notional: 100, rate: 5%, day_count: {}, periods: [2029-03-31]}}]}}",
        count);
    EXPECT_NEAR(rows_of(rate_job("rate: 0", swap, "valuation_date: 2028-06-01"))[0].price, 5 * accrual, 1e-12) << count;
  }
}

// Monday the 18th is a holiday, so Friday's fixing runs for four days.
TEST(Swap, CompoundsOvernightFixingsAndNamesAMissingOne) {
  const auto job = [](std::string_view fixings) {
    return rate_job(
        fmt::format("rate: 3%, holidays: [2027-01-18], rate_fixings: {{{}}}", fixings),
        "{type: swap, start: 2027-01-14, legs: [{notional: 1e6, rate: overnight, spread: 10bp, day_count: act/360, "
        "periods: [2027-02-19]}]}",
        "valuation_date: 2027-01-20");
  };
  const double accrued = (1 + 0.04 / 360) * (1 + 0.05 * 4 / 360) * (1 + 0.06 / 360);
  const double discount = std::exp(-0.03 * 30 / 365);
  EXPECT_NEAR(rows_of(job("2027-01-14: 4%, 2027-01-15: 5%, 2027-01-19: 6%"))[0].price,
              1e6 * (accrued - discount + 0.001 * 36 / 360 * discount), 1e-8);
  EXPECT_THAT(faults_of(job("2027-01-14: 4%, 2027-01-19: 6%")),
              HasSubstr("fixing at 2027-01-15; add it to market.rate_fixings"));
}

TEST(Swap, ALiveOneAndALiveCapTakeTheRunningPeriodsFixing) {
  const std::string periods = "periods: {count: 4, start: -0.75, end: 1.25}";
  const std::string trades = fmt::format(
      "{{type: swap, legs: [{{notional: 100, rate: floating, {0}}}, {{notional: -100, rate: 3.5%, {0}}}]}}, "
      "{{type: cap, notional: 100, strike: 3.5%, {0}}}, {{type: floor, notional: 100, strike: 3.5%, {0}}}",
      periods);
  const std::vector<Row> rows = rows_of(rate_job(std::string(hull_white) + ", rate_fixings: {-0.25: 6%}", trades),
                                        {.paths = 1 << 16, .generator = Generator::sobol});
  const auto discount = [](double time) { return std::exp(-0.03 * time); };
  const double swap = 3 * discount(0.25) + 100 * (discount(0.25) - discount(1.25)) -
                      1.75 * (discount(0.25) + discount(0.75) + discount(1.25));
  EXPECT_NEAR(rows[0].price, swap, 1e-12);
  EXPECT_NEAR(rows[1].price - rows[2].price, swap, 1e-4);
  EXPECT_THAT(faults_of(rate_job(hull_white, trades)), HasSubstr("needs the rate's fixing at time -0.25"));
}

TEST(Swap, InTwoCurrenciesHasTheRiskOfItsTwoBonds) {
  const Row row =
      rows_of(rate_job("rate: 4%, currencies: {EUR: {rate: 2%}}, assets: {X: {pair: [USD, EUR], spot: 0.8, model: "
                       "{type: black_scholes, vol: 10%}}}",
                       "{type: swap, legs: [{currency: EUR, notional: 100, rate: 0, exchange: end, periods: [5]}, "
                       "{notional: -125, rate: floating, exchange: true, periods: {count: 8, start: 1, end: 5}}]}",
                       "greeks: [delta, gamma, rho, theta]"))[0];
  const double value = 125 * std::exp(-0.1);  // the floating leg is worth nothing
  EXPECT_NEAR(row.price, value, 1e-12);
  EXPECT_NEAR(greek_of(row, Greek::delta, "X").value, -value / 0.8, 1e-3);
  EXPECT_NEAR(greek_of(row, Greek::gamma, "X").value, 2 * value / 0.64, 1e-3);
  EXPECT_NEAR(greek_of(row, Greek::rho, "EUR").value, -5 * value, 0.02);
  EXPECT_NEAR(greek_of(row, Greek::rho, "USD").value, 0, 1e-8);
  EXPECT_NEAR(greek_of(row, Greek::theta).value, 0.02 * value, 1e-6);
}

TEST(Swap, SolvesForItsParRate) {
  const Row row = rows_of(
      rate_job("rate: 3%", "{type: swap, solve: {for: 'legs[0].rate', price: 0}, " + payer_legs(0.05, 0) + "}"))[0];
  EXPECT_NEAR(row.solved.value_or(Figure()).value, std::expm1(0.03), 1e-9);
}

// A payer less a receiver is the swap, also with a funding spread and across currencies.
TEST(Swaption, KeepsParityWithItsSwap) {
  const auto legs = [](double side) {
    return fmt::format(
        "funding_spread: {{1: 0.5%, 6: 2%}}, legs: [{{currency: EUR, notional: {}, rate: 3%, exchange: true, periods: "
        "{{count: 4, start: 2, end: 6}}}}, "
        "{{currency: JPY, notional: {}, rate: overnight, spread: 1%, exchange: end, periods: {{count: 8, start: 2, "
        "end: 6}}}}]",
        100 * side, -1000 * side);
  };
  const std::vector<Row> rows =
      rows_of(CurrencyMarket(5).text({"type: swap, " + legs(1), "type: swaption, exercise: 2, " + legs(1),
                                      "type: swaption, exercise: [2], " + legs(-1)}),
              {.paths = 1 << 16, .generator = Generator::sobol});
  EXPECT_GT(std::min(rows[1].price, rows[2].price), 0.1);
  EXPECT_NEAR(rows[1].price - rows[2].price, rows[0].price, 4 * (rows[1].std_error + rows[2].std_error));
}

// Under each year's forward measure x is Gaussian, so the value goes back by quadrature on a grid of x.
double bermudan_payer(double strike) {
  constexpr double reversion = 0.05, vol = 0.01, width = 0.0004;
  constexpr int reach = 400;
  const auto exposure = [](double life) { return -std::expm1(-reversion * life) / reversion; };
  const auto variance = [](double time) { return -vol * vol * std::expm1(-2 * reversion * time) / (2 * reversion); };
  const auto bond = [&](double time, double life, double x) {
    return std::exp(-0.03 * life - exposure(life) * (x + exposure(life) * variance(time) / 2));
  };
  std::vector<double> values(2 * reach + 1);
  for (int year = 5; year >= 0; --year) {
    std::vector<double> earlier(values.size());
    for (int i = -reach; i <= reach; ++i) {
      const double mean = std::exp(-reversion) * (i * width + exposure(1) * variance(year));
      double held = 0;
      for (int j = -reach; j <= reach; ++j)
        held += values[j + reach] * std::exp(-std::pow(j * width - mean, 2) / (2 * variance(1)));
      double swap = 100 - 100 * bond(year, 6 - year, i * width);
      for (int life = 1; life <= 6 - year; ++life) swap -= 100 * strike * bond(year, life, i * width);
      held *= bond(year, 1, i * width) * width / std::sqrt(2 * std::numbers::pi * variance(1));
      earlier[i + reach] = year > 0 ? std::max(held, swap) : held;
    }
    values = earlier;
  }
  return values[reach];
}

TEST(Swaption, ABermudanLiesBetweenItsBoundsAndAScriptAgrees) {
  const std::string swaption =
      "{type: swaption, exercise: {every: 1Y, end: 5}, simulation: {upper_bound: true}, " + payer_legs(0.032, 0) + "}";
  std::string annuity = "0";
  for (int life = 1; life <= 5; ++life) annuity += fmt::format(" + (time + {0} < 6.5) * discount(time + {0})", life);
  const std::string script =
      "{type: script, events: [{at: [1, 2, 3, 4, 5], do: 'holder may take 100 - 100 * discount(6) - 3.2 * (" + annuity +
      ")'}]}";
  const std::vector<Row> rows = rows_of(rate_job(hull_white, swaption + ", " + script),
                                        {.paths = 1 << 17, .generator = Generator::sobol, .training_paths = 1 << 15});
  const double value = bermudan_payer(0.032);
  EXPECT_TRUE(is_worth(rows[0], value, 2e-3));
  EXPECT_NEAR(rows[0].upper_bound.value_or(Figure()).value, value, 5e-3);
  EXPECT_TRUE(is_worth(rows[1], value, 2e-3));
}

TEST(Swaption, ExercisedTodayTakesTodaysFixing) {
  const std::string legs =
      "legs: [{notional: 100, rate: floating, periods: [1]}, {notional: -100, rate: 5%, periods: [1]}]";
  const std::vector<Row> rows =
      rows_of("market: {rate: 0, rate_fixings: {0: 10%}}\ninstruments: [{type: swaption, exercise: 0, " + legs +
              "}, {type: cap, notional: 1, strike: 0, periods: [1, 2]}]");
  EXPECT_NEAR(rows[0].price, 5, 1e-12);
  EXPECT_TRUE(rows[0].warnings.empty());
  EXPECT_THAT(rows[1].warnings, testing::Contains(testing::HasSubstr("only its intrinsic value")));
}

TEST(Swaption, AFittedVolMeetsItsQuotesAndHasRiskToThemAlone) {
  const std::string market =
      "rate: 3%, rate_model: {type: hull_white, reversion: -2%, swaptions: [{expiry: 4, tenor: 2Y, vol: 90bp, strike: "
      "4%}, "
      "{expiry: 1, tenor: 5Y, vol: 105bp}]}";
  const Row row =
      rows_of(rate_job(market, "{type: swaption, exercise: 4, " + payer_legs(0.04, 4) + "}", "greeks: [vega, inputs]"),
              {.paths = 1 << 18, .generator = Generator::sobol})[0];
  const double annuity = 100 * (std::exp(-0.15) + std::exp(-0.18));
  const double distance = (std::expm1(0.03) - 0.04) / 0.018;
  const double density = std::exp(-distance * distance / 2) / std::sqrt(2 * std::numbers::pi);
  EXPECT_TRUE(is_worth(row, annuity * 0.018 * (density + distance * std::erfc(-distance / std::sqrt(2.0)) / 2), 1e-3));
  EXPECT_TRUE(is_near(greek_of(row, Greek::vega, "USD"), annuity * 2 * density, 0.2, 0.05));
  EXPECT_TRUE(is_near(greek_of(row, Greek::inputs, "market.rate_model.swaptions[0]"), annuity * 2 * density, 0.2));
  EXPECT_TRUE(is_near(greek_of(row, Greek::inputs, "market.rate_model.swaptions[1]"), 0, 0.2));
  EXPECT_TRUE(is_near(greek_of(row, Greek::inputs, "market.rate_model.reversion"), 0, 0.01));
}

}  // namespace
}  // namespace lockstep::test
