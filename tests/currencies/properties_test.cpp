// What must hold in any market of several currencies and random rates.
#include "tests/support/currency_markets.hpp"
#include "tests/support/random_jobs.hpp"

namespace lockstep::test {
namespace {

const Simulation sobol = {.paths = 1 << 14, .generator = Generator::sobol, .replicates = 32};

// It pays that at 8 years, after so many equal steps.
std::string paying(std::string_view amount, int steps, std::string_view keys) {
  return fmt::format("type: script, {}, events: [{{at: {{count: {}, end: 8}}, do: 'if time > 7.99 then pay {} end'}}]",
                     keys, steps, amount);
}

TEST(Currencies, BondsAndForwardsComeBackAtAnyStepSize) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    const CurrencyMarket market(seed);
    const auto value = [&](CurrencyMarket::Factor currency, double time = 8) {
      return market.discount(currency, time) *
             std::array{1.0, CurrencyMarket::eurusd, CurrencyMarket::jpyusd}.at(currency);
    };
    for (const int steps : {1, 3, 20}) {
      SCOPED_TRACE(fmt::format("seed {}, {} steps", seed, steps));
      const std::vector<Row> rows =
          rows_of(market.text({paying("1", steps, "currency: EUR"), paying("discount(15)", steps, "currency: USD"),
                               paying(R"(fx("EUR", "USD"))", steps, "currency: USD"),
                               paying(R"(fx("JPY", "EUR"))", steps, "currency: EUR"),
                               paying(R"(spot("SAP"))", steps, "currency: JPY, conversion: composite")}),
                  sobol);
      const std::array values = {value(CurrencyMarket::eur), value(CurrencyMarket::usd, 15), value(CurrencyMarket::eur),
                                 value(CurrencyMarket::jpy), 100 * CurrencyMarket::eurusd};
      for (std::size_t i = 0; i < values.size(); ++i) EXPECT_TRUE(is_worth(rows[i], values.at(i), 5e-3 * values.at(i)));
    }
  }
}

// One step from the vol's pillar to the expiry, over which the rates' residuals are a quarter of their variance.
TEST(Currencies, ACrossHasTheVarianceOfItsForward) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    const CurrencyMarket market(seed);
    const double variance = market.variance(20, [&](double time) {
      return std::array{0.0,
                        -market.rates[CurrencyMarket::eur].bond_vol(time, 20),
                        market.rates[CurrencyMarket::jpy].bond_vol(time, 20),
                        CurrencyMarket::x_vol,
                        -CurrencyMarket::y_vol,
                        0.0};
    });
    const double forward = CurrencyMarket::eurusd / CurrencyMarket::jpyusd * market.discount(CurrencyMarket::eur, 20) /
                           market.discount(CurrencyMarket::jpy, 20);
    const double put =
        CurrencyMarket::jpyusd * market.discount(CurrencyMarket::jpy, 20) * black_call(forward, forward, variance);
    const std::string trade =
        fmt::format("type: european, option: put, strike: {}, expiry: 20, underlying: {{fx: [EUR, JPY]}}", forward);
    EXPECT_TRUE(
        is_worth(rows_of(market.text({trade}), {.paths = 1 << 17, .generator = Generator::sobol})[0], put, 3e-3 * put))
        << seed;
  }
}

// A call on EURUSD pays (X - K)+ dollars, which is K (1/K - 1/X)+ euros.
std::vector<std::string> with_mirror(std::string_view type, std::string_view keys, std::string_view mirrored_keys) {
  return {
      fmt::format("type: {}, option: call, strike: 1.25, expiry: 2, underlying: {{fx: [EUR, USD]}}, {}", type, keys),
      fmt::format("type: {}, option: put, strike: 0.8, quantity: 1.25, expiry: 2, underlying: {{fx: [USD, EUR]}}, {}",
                  type, mirrored_keys)};
}

std::string without_rate_models(std::string job) {
  for (std::size_t at = 0; (at = job.find(", rate_model")) != std::string::npos;)
    job.erase(at, job.find("}}", at) + 2 - at);
  return job;
}

TEST(Currencies, ATradeAndItsMirrorAgreeUnderEveryModel) {
  const std::array<std::string_view, 8> pair_models = {
      models[0],
      models[3],
      models[4],
      models[5],
      models[6],
      "{type: merton, vol: 10%, jumps: {intensity: 1, mean: -0.15, vol: 15%}}",
      "{type: local_vol, surface: {expiries: [2], strikes: [0.7, 1, 1.4], vols: [[24%, 20%, 18%]]}}",
      "{type: slv, v0: 0.04, kappa: 2, theta: 0.04, sigma: 0.5, rho: -0.6, particles: 8192}, "
      "quotes: [{expiry: 2, strike: 0.7, vol: 23%}, {expiry: 2, strike: 1.3, vol: 20%}]"};
  for (unsigned seed = 0; seed < pair_models.size(); ++seed) {
    SCOPED_TRACE(pair_models.at(seed));
    std::vector<std::string> trades = with_mirror("european", "", "");
    for (const std::string& trade : with_mirror("barrier", "knock: out, lower: 1, monitoring: continuous",
                                                "knock: out, upper: 1, monitoring: continuous"))
      trades.push_back(trade);
    const std::string job = CurrencyMarket(seed).text(trades, pair_models.at(seed));
    const std::vector<Row> rows =
        rows_of(seed < 7 ? job : without_rate_models(job),
                {.paths = 1 << 14, .generator = Generator::sobol, .steps_per_year = 32, .replicates = 32});
    for (const std::size_t i : {0, 2})
      EXPECT_TRUE(agree(rows[i], rows[i + 1], 0.02 * rows[i].price, 2e-3 * rows[i].price));
  }
}

TEST(Currencies, ABermudanAndItsMirrorAgree) {
  for (unsigned seed = 0; seed < 2; ++seed) {
    const std::string job =
        CurrencyMarket(seed).text(with_mirror("bermudan", "exercise: {count: 6}", "exercise: {count: 6}"));
    // Without random rates, the one in the pair's own currency has a lattice.
    for (const std::string& text : {job, without_rate_models(job)}) {
      const std::vector<Row> rows =
          rows_of(text, {.paths = 1 << 16, .generator = Generator::sobol, .training_paths = 1 << 15});
      EXPECT_TRUE(agree(rows[0], rows[1], 5e-3 * rows[0].price, 1e-3 * rows[0].price));
    }
  }
}

std::vector<std::string> every_kind_of_trade() {
  const std::string option = "underlying: A, expiry: 1, option: put, strike: 100, ";
  return {
      option + "type: european, payment: 1.5",
      option + "type: asian, fixings: [-0.5, 0.4, 1]",
      option + "type: barrier, knock: out, lower: 80, monitoring: continuous, rebate: 3, rebate_paid: at_hit",
      option + "type: lookback, monitoring: continuous",
      option + "type: bermudan, exercise: {count: 4}",
      ("type: autocallable, underlying: {worst_of: [A, B]}, initial: 100, notional: 100, expiry: 1, payment_lag: 3, "
       "observations: {count: 4}, autocall_level: 1, coupon: 2%, coupon_level: 0.8, knock_in: {level: 0.7}"),
      "type: cap, notional: 100, strike: 2%, periods: {count: 4, end: 2}",
      ("type: swaption, exercise: [1, 2], legs: [{notional: 100, rate: 4%, periods: {count: 3, end: 3}}, "
       "{notional: -100, rate: floating, periods: {count: 6, end: 3}}]")};
}

// With no vol the bits are the same. With next to none, the rate is simulated, and every model must take its interest.
TEST(Currencies, ARateWithoutVolGivesTheDeterministicPrice) {
  for (const std::string_view model : {models[0], models[2], models[5], models[6]}) {
    const auto rows_with = [&](std::string_view rate_model) {
      const std::string asset =
          fmt::format("{{spot: 100, fixings: {{-0.5: 97}}, dividends: {{0.3: 2}}, model: {}}}", model);
      return rows_of(
          fmt::format("market: {{currency: USD, rate: {{1: 2%, 3: 4%}}, {}correlation: [[A, B, 0.5], [A, USD, 0.3], "
                      "[B, USD, 0.2]], assets: {{A: {}, B: {}}}}}\ninstruments: [{{{}}}]",
                      rate_model, asset, asset, fmt::join(every_kind_of_trade(), "}, {")),
          {.paths = 1 << 13, .steps_per_year = 16, .training_paths = 1 << 13});
    };
    const std::vector<Row> known = rows_with("");
    const std::vector<Row> none = rows_with("rate_model: {type: hull_white, reversion: 5%, vol: 0}, ");
    const std::vector<Row> slight = rows_with("rate_model: {type: hull_white, reversion: 5%, vol: 1e-9}, ");
    for (std::size_t i = 0; i < known.size(); ++i) {
      EXPECT_EQ(none[i].price, known[i].price) << model << i;
      EXPECT_TRUE(agree(slight[i], known[i], 0.05 * known[i].price, 1e-6)) << model;
    }
  }
}

// The discounted price and its discounted dividends are a martingale, whatever the rates do.
TEST(Currencies, CashDividendsAndARebateAtTheHitEarnTheRandomRate) {
  const std::vector<Row> rows = rows_of(
      "market: {currency: USD, rate: 3%, rate_model: {type: hull_white, reversion: 0, vol: 3%}, correlation: [[A, USD, "
      "0.6]], "
      "assets: {A: {spot: 100, dividends: {3: 10}, model: {type: black_scholes, vol: 15%}}}}\n"
      "instruments: [{type: forward, underlying: A, strike: 0, expiry: 6}, {type: barrier, underlying: A, option: "
      "call, "
      "strike: 0, expiry: 2.5, knock: out, lower: 90, monitoring: continuous, rebate: 90, rebate_paid: at_hit}]",
      {.paths = 1 << 16, .generator = Generator::sobol});
  EXPECT_TRUE(is_worth(rows[0], 100 - 10 * std::exp(-0.09), 0.01));
  EXPECT_TRUE(is_worth(rows[1], 100, 0.05));
}

// Uncorrected, the ten-year vols would be two points off.
TEST(Currencies, ALocalVolRepricesItsQuotesUnderRandomRates) {
  const std::array<double, 3> strikes = {70, 120, 200};
  const std::array<double, 3> vols = {0.24, 0.2, 0.18};
  std::vector<std::string> quotes;
  std::vector<std::string> trades;
  for (std::size_t i = 0; i < strikes.size(); ++i) {
    quotes.push_back(fmt::format("{{expiry: 10, strike: {}, vol: {}}}", strikes.at(i), vols.at(i)));
    trades.push_back(fmt::format("{{type: european, option: call, strike: {}, expiry: 10}}", strikes.at(i)));
  }
  const auto job = [&](std::string_view keys, double rate_vol = 0.01) {
    return fmt::format(
        "market: {{currency: USD, rate: 3%, rate_model: {{type: hull_white, reversion: 3%, vol: {}}}, currencies: "
        "{{EUR: "
        "{{rate: 0, rate_model: {{type: hull_white, reversion: 0, vol: 0.6%}}}}}}, correlation: [[A, USD, 0.3], [A, "
        "EUR, -0.2], "
        "[USD, EUR, 0.4]], assets: {{A: {{spot: 100, quotes: [{}], {}}}}}}}\ninstruments: [{}]\n",
        rate_vol, fmt::join(quotes, ", "), keys, fmt::join(trades, ", "));
  };
  const Simulation simulation = {.paths = 1 << 16, .generator = Generator::sobol, .steps_per_year = 16};
  for (const std::string keys : {"", "pair: [EUR, USD], ", "dividends: {4: 10}, "}) {
    const std::vector<Row> rows = rows_of(job(keys + "model: {type: local_vol}"), simulation);
    const double forward = 100 * std::exp(0.3) - (keys.starts_with("dividends") ? 10 * std::exp(0.18) : 0);
    for (std::size_t i = 0; i < strikes.size(); ++i) {
      const auto call = [&](double vol) { return std::exp(-0.3) * black_call(forward, strikes.at(i), 10 * vol * vol); };
      EXPECT_TRUE(is_worth(rows[i], call(vols.at(i)), 0.05, call(vols.at(i) + 5e-4) - call(vols.at(i)))) << keys;
    }
  }
  const auto refusal = [&](const std::string& text) { return rows_of(text, simulation)[0].faults.at(0).cause; };
  EXPECT_THAT(refusal(job("model: {type: local_vol}", 0.03)), testing::HasSubstr("more variance than is quoted"));
  EXPECT_THAT(refusal(job("model: {type: black_scholes, fit: all}")), testing::HasSubstr("would not reprice"));
  EXPECT_THAT(refusal(job("model: {type: slv, v0: 0.04, kappa: 2, theta: 0.04, sigma: 0.5, rho: 0}")),
              testing::HasSubstr("would not reprice"));
}

TEST(Currencies, ACrossIsWatchedContinuouslyLikeOnePair) {
  const std::string trades =
      "instruments: [{type: barrier, option: call, strike: 160, expiry: 1, knock: out, upper: 190, monitoring: "
      "continuous, "
      "underlying: &u {fx: [EUR, JPY]}}, {type: lookback, option: put, strike: floating, expiry: 1, monitoring: "
      "continuous, "
      "underlying: *u}, {type: script, underlying: *u, events: [{at: 1, do: pay highest() - spot()}]}]\n"
      "reporting_currency: JPY\nmarket: {currency: USD, rate: 4%, currencies: {EUR: {rate: 2%}, JPY: {rate: 0}}, ";
  const auto pair = [](const char* currencies, double spot, double vol) {
    return fmt::format("{{pair: [{}], spot: {}, model: {{type: black_scholes, vol: {}}}}}", currencies, spot, vol);
  };
  const std::vector<Row> crossed = rows_of(fmt::format("{}correlation: [[X, Y, 0.4]], assets: {{X: {}, Y: {}}}}}",
                                                       trades, pair("USD, EUR", 0.8, 0.1), pair("USD, JPY", 128, 0.12)),
                                           sobol);
  const std::vector<Row> direct = rows_of(
      fmt::format("{}assets: {{X: {}}}}}", trades, pair("EUR, JPY", 160, std::sqrt(0.01 + 0.0144 - 2 * 0.4 * 0.012))),
      sobol);
  for (std::size_t i = 0; i < 3; ++i) EXPECT_TRUE(agree(crossed[i], direct[i], 0.01 * direct[i].price));
}

// The nearest valid matrix has 0.5, 0.5 and -0.5.
TEST(Currencies, ARepairedCorrelationAlsoServesTheBridge) {
  const auto touch = [](double entry) {
    const std::string model = "spot: 1, model: {type: black_scholes, vol: 20%}";
    return rows_of(fmt::format(
                       "market: {{currency: USD, rate: 0, currencies: {{EUR: {{rate: 0}}, JPY: {{rate: 0}}}}, "
                       "repair_correlation: true, correlation: [[S, X, {0}], [S, Y, {0}], [X, Y, -{0}]], assets: {{"
                       "S: {{currency: JPY, {1}}}, X: {{pair: [JPY, EUR], {1}}}, Y: {{pair: [EUR, USD], {1}}}}}}}\n"
                       "instruments: [{{type: touch, knock: in, upper: 1.3, monitoring: continuous, expiry: 1, paid: "
                       "at_expiry, underlying: S, currency: USD, conversion: composite}}]",
                       entry, model),
                   {.paths = 4096})[0]
        .price;
  };
  EXPECT_NEAR(touch(0.9), touch(0.5), 1e-4);
}

TEST(Currencies, ARowDoesNotDependOnOtherCurrenciesOrTrades) {
  const std::string call = "type: european, option: call, strike: 100, expiry: 3, underlying: SAP";
  const CurrencyMarket market(1);
  const std::vector<Row> alone = rows_of(market.text({call}), {.paths = 2048});
  const std::vector<Row> among =
      rows_of(market.text({call + ", currency: JPY, conversion: quanto", call + ", funding_spread: 1%", call}, "",
                          "reporting_currency: JPY"),
              {.paths = 2048});
  EXPECT_EQ(among[2].local_price, alone[0].local_price);
  EXPECT_EQ(among[2].currency, "EUR");
  EXPECT_NEAR(among[2].price * CurrencyMarket::jpyusd, alone[0].price, 1e-12);
  EXPECT_NEAR(among[1].price, among[2].price * std::exp(-0.03), 1e-9);
}

}  // namespace
}  // namespace lockstep::test
