// Greeks, `inputs` and scenarios by currency, against closed forms and against prices on moved markets.
#include <boost/algorithm/string/replace.hpp>

#include "tests/support/currency_markets.hpp"
#include "tests/support/risk.hpp"

namespace lockstep::test {
namespace {

constexpr const char* two_currencies =
    "market: {currency: USD, rate: {1: 4%, 5: 4%}, currencies: {EUR: {rate: {1: 2%, 5: 2%}}}, correlation: [[SAP, X, "
    "0.4]], assets: "
    "{X: {pair: [USD, EUR], spot: 0.8, model: {type: black_scholes, vol: 10%}}, "
    "SAP: {currency: EUR, spot: 100, model: {type: black_scholes, vol: 25%}}}}\n";

const Simulation many_points = {.paths = 1 << 16, .generator = Generator::sobol};

// X is euros for a dollar, so a price in euros is reported over X.
TEST(CurrencyRisk, FxDeltaIncludesTheConversion) {
  const std::vector<Row> rows =
      rows_of(std::string(two_currencies) +
                  "greeks: all\ninstruments: [{type: european, option: call, strike: 100, expiry: 2, underlying: SAP}, "
                  "{type: european, option: call, strike: 0.8, expiry: 2, underlying: X}]",
              many_points);
  const auto stock_call = [](double spot) { return std::exp(-0.04) * black_call(spot * std::exp(0.04), 100, 0.125); };
  const double delta = (stock_call(100.01) - stock_call(99.99)) / 0.02;
  EXPECT_TRUE(is_near(greek_of(rows[0], Greek::delta, "X"), -stock_call(100) / 0.64, 0.02));
  EXPECT_TRUE(is_near(greek_of(rows[0], Greek::inputs, "market.assets.X.spot"), -stock_call(100) / 0.64, 0.02));
  EXPECT_TRUE(is_near(greek_of(rows[0], Greek::gamma, "X"), 2 * stock_call(100) / 0.512, 0.05));
  EXPECT_TRUE(is_near(greek_of(rows[0], Greek::cross_gamma, "SAP,X"), -delta / 0.64, 0.001));

  const auto fx_call = [](double x) { return std::exp(-0.04) * black_call(x * std::exp(-0.04), 0.8, 0.02) / x; };
  const double fx_delta = (fx_call(0.8001) - fx_call(0.7999)) / 2e-4;
  EXPECT_TRUE(is_near(greek_of(rows[1], Greek::delta, "X"), fx_delta, 1e-3, 1e-4));
  EXPECT_TRUE(is_near(greek_of(rows[1], Greek::inputs, "market.assets.X.spot"), fx_delta, 1e-3, 1e-4));
  EXPECT_TRUE(is_near(greek_of(rows[1], Greek::gamma, "X"),
                      (fx_call(0.8001) - 2 * fx_call(0.8) + fx_call(0.7999)) / 1e-8, 0.02, 0.01));
}

TEST(CurrencyRisk, AQuantoHasVegaToItsPairAndRhoToBothCurves) {
  const Row row = rows_of(std::string(two_currencies) +
                              "greeks: all\ninstruments: [{type: forward, strike: 0, expiry: 2, underlying: SAP, "
                              "currency: USD, conversion: quanto}]",
                          many_points)[0];
  const double value = 100 * std::exp(2 * (0.02 + 0.4 * 0.25 * 0.1 - 0.04));
  EXPECT_TRUE(is_worth(row, value, 0.01));
  EXPECT_TRUE(is_near(greek_of(row, Greek::vega, "X"), value * 2 * 0.4 * 0.25, 0.01));
  EXPECT_TRUE(is_near(greek_of(row, Greek::inputs, "market.assets.X.model.vol"), value * 2 * 0.4 * 0.25, 0.01));
  EXPECT_TRUE(is_near(greek_of(row, Greek::inputs, "market.correlation[0][2]"), value * 2 * 0.025, 0.01));
  EXPECT_TRUE(is_near(greek_of(row, Greek::rho, "EUR"), 2 * value, 0.02, 0.01));
  EXPECT_TRUE(is_near(greek_of(row, Greek::rho, "USD"), -2 * value, 0.02, 0.01));
  EXPECT_TRUE(is_near(greek_of(row, Greek::theta), value * 0.01, 0.02));
}

// Each input is a marked number of the job, which is priced again on the same draws with that number moved.
TEST(CurrencyRisk, InputsAreTheSlopesOfThePriceUnderTwoRandomRates) {
  const std::vector<std::pair<std::string, double>> inputs = {{"market.rate.5", 0.035},
                                                              {"market.rate_model.reversion", 0.03},
                                                              {"market.rate_model.vol.1", 0.012},
                                                              {"market.rate_model.vol.9", 0.009},
                                                              {"market.currencies.EUR.rate", 0.02},
                                                              {"market.currencies.EUR.rate_model.reversion", -0.02},
                                                              {"market.currencies.EUR.rate_model.vol", 0.01},
                                                              {"market.assets.X.spot", 1.1},
                                                              {"market.assets.X.model.vol", 0.1},
                                                              {"market.assets.SAP.model.vol", 0.2},
                                                              {"market.correlation[0][2]", 0.5},
                                                              {"market.correlation[1][2]", 0.2},
                                                              {"market.correlation[2][2]", -0.3},
                                                              {"market.correlation[4][2]", 0.25},
                                                              {"market.correlation[5][2]", -0.2}};
  const auto rows_with = [&](std::size_t moved, double move, std::string_view more) {
    std::string job =
        "market: {currency: USD, rate: {1: 4%, 5: @}, rate_model: {type: hull_white, reversion: @, vol: {1: @, 9: @}}, "
        "currencies: {EUR: {rate: @, rate_model: {type: hull_white, reversion: @, vol: @}}}, assets: {X: {pair: [EUR, "
        "USD], "
        "spot: @, model: {type: black_scholes, vol: @}}, SAP: {currency: EUR, spot: 100, dividends: {2: 3}, model: "
        "{type: black_scholes, "
        "vol: @}}}, correlation: [[USD, EUR, @], [USD, X, @], [EUR, X, @], [SAP, USD, 0.1], [SAP, EUR, @], [SAP, X, "
        "@]]}\n"
        "instruments: [{type: european, option: call, strike: 100, expiry: 6, payment: 7, underlying: SAP, currency: "
        "USD, conversion: quanto}, "
        "{type: lookback, option: call, strike: 90, expiry: 2.5, monitoring: continuous, underlying: SAP, currency: "
        "USD, conversion: composite}, "
        "{type: swaption, exercise: 3, currency: EUR, legs: [{currency: USD, notional: 110, rate: 4%, exchange: end, "
        "periods: {count: 3, start: 3, end: 6}}, "
        "{notional: -100, rate: floating, exchange: end, periods: {count: 6, start: 3, end: 6}}]}]\n";
    for (std::size_t i = 0; i < inputs.size(); ++i)
      boost::replace_first(job, "@", fmt::to_string(inputs[i].second + (i == moved ? move : 0)));
    return rows_of(job + std::string(more), {.paths = 2048, .steps_per_year = 16});
  };
  const std::vector<Row> swept = rows_with(0, 0, "greeks: inputs");
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const std::vector<Row> up = rows_with(i, 1e-7, "");
    const std::vector<Row> down = rows_with(i, -1e-7, "");
    for (std::size_t k = 0; k < swept.size(); ++k) {
      const double slope = (up[k].price - down[k].price) / 2e-7;
      // The spot that converts the third is bumped.
      EXPECT_NEAR(greek_of(swept[k], Greek::inputs, inputs[i].first, false).value, slope,
                  1e-3 + (i == 7 ? 5e-3 : 2e-4) * std::abs(slope))
          << inputs[i].first << " of trade " << k;
    }
  }
}

// As time passes, a bond earns the short rate, and a caplet also loses the variance of today's rate.
TEST(CurrencyRisk, ThetaStartsTheRateLater) {
  const auto job = [](double start, std::string_view more) {
    return fmt::format(
        "market: {{rate: 3%, rate_model: {{type: hull_white, reversion: 10%, vol: 2%}}}}\ninstruments: "
        "[{{type: cap, notional: 100, strike: 3%, periods: {{count: 1, start: {0}, end: {1}}}}}, "
        "{{type: script, events: [{{at: {0}, do: pay 100 * discount(time + 20)}}]}}]\n{2}",
        start, start + 5, more);
  };
  const std::vector<Row> rows = rows_of(job(2, "greeks: theta"), many_points);
  const double sooner = rows_of(job(1.99, ""), many_points)[0].price;
  const double later = rows_of(job(2.01, ""), many_points)[0].price;
  EXPECT_TRUE(is_near(greek_of(rows[0], Greek::theta), (sooner - later) / 0.02, 2e-3, 1e-3));
  EXPECT_TRUE(is_near(greek_of(rows[1], Greek::theta), 3 * std::exp(-0.66), 2e-3));
}

// Rates without vol take no steps, and the least vol takes many.
TEST(CurrencyRisk, ThetaOfAPaymentAtTheHitDoesNotDependOnTheSteps) {
  const auto theta = [](std::string_view vol) {
    const std::string job = fmt::format(
        "market: {{currency: USD, rate: 5%, rate_model: {{type: hull_white, reversion: 0, vol: {}}}, correlation: [[A, "
        "USD, 0]], assets: {{A: {{spot: 1.25, model: {{type: black_scholes, vol: 15%}}}}}}}}\ngreeks: theta\n"
        "instruments: [{{type: touch, knock: in, upper: 1.4, monitoring: continuous, expiry: 3, paid: at_hit}}]",
        vol);
    return greek_of(rows_of(job, {.paths = 1 << 15, .generator = Generator::sobol})[0], Greek::theta);
  };
  EXPECT_TRUE(is_near(theta("1e-6"), theta("0").value, 0.01));
}

TEST(CurrencyRisk, ACrossGammaHasOneNameInAllTrades) {
  const std::string call = "type: european, option: call, strike: 100, expiry: 1, underlying: S";
  const std::vector<Row> rows = rows_of(
      "market: {currency: USD, rate: 4%, currencies: {EUR: {rate: 2%}}, correlation: [[S, FX, 0.3]], assets: {"
      "FX: {pair: [EUR, USD], spot: 1.1, model: {type: black_scholes, vol: 10%}}, "
      "S: {currency: EUR, spot: 100, model: {type: black_scholes, vol: 20%}}}}\ngreeks: cross_gamma\ninstruments: [{" +
          call + "}, {" + call + ", currency: USD, conversion: composite}]",
      {.paths = 1024});
  for (const Row& row : rows) EXPECT_EQ(row.greeks.at(0).input, "FX,S");
}

// Few training paths are in the money on the first date, and a bump of the curve puts many more there.
TEST(CurrencyRisk, RhoOfABermudanThatIsAboutToBeExercisedIsTheSweeps) {
  const std::string periods = "periods: {every: 3M, start: 0.008, end: 1.758}";
  const Row row = rows_of(
      "market: {rate: 4%, rate_model: {type: hull_white, reversion: 3%, vol: 1%}}\ngreeks: [rho, inputs]\n"
      "instruments: [{type: swaption, exercise: [0.008, 0.258, 0.508, 0.758, 1.008, 1.258, 1.508], legs: [{notional: "
      "100, rate: floating, " +
          periods + "}, {notional: -100, rate: 4.05%, " + periods + "}]}]",
      {.paths = 1 << 15, .seed = 2, .training_paths = 1 << 15})[0];
  EXPECT_NEAR(greek_of(row, Greek::rho).value, greek_of(row, Greek::inputs, "market.rate").value, 1);
}

TEST(CurrencyRisk, ScenariosMoveOneCurrencyOrPillarAndLeavePairsAlone) {
  const std::vector<Row> rows =
      rows_of(std::string(two_currencies) +
                  "instruments: [{type: forward, strike: 100, expiry: 5, underlying: SAP}]\nscenarios: "
                  "[{name: stocks, spot: 10%}, {name: euro, spot: {X: 25%}}, {name: all, rate: 1%}, {name: own, rate: "
                  "{USD: 1%}}, "
                  "{name: long, rate: {EUR: {5Y: 1%}}}, {name: short, rate: {EUR: {1: 1%}}}, {name: grid, grid: {rate: "
                  "[{EUR: 1%}]}}]",
              many_points);
  const double base = 125 * (1 - std::exp(-0.1));
  const double higher = 125 * (1 - std::exp(-0.15));
  const std::array values = {base, base + 12.5, base / 1.25, higher, base, higher, base, higher};
  for (std::size_t i = 1; i < values.size(); ++i) {
    const Figure change = rows[i].change.value_or(Figure());
    EXPECT_TRUE(is_worth({.id = rows[i].scenario, .price = change.value, .std_error = change.std_error},
                         values.at(i) - base, 0.01, 1e-9));
  }
}

}  // namespace
}  // namespace lockstep::test
