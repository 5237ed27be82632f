// A P&L ends at the later day's own price, and each step has only its own inputs.
#include "tests/support/closed_forms.hpp"
#include "tests/support/risk.hpp"

namespace lockstep::test {
namespace {

using testing::HasSubstr;

struct Inputs {
  double spot = 100, fx = 1.1, vol = 0.25, rate = 0.02, yield = 0.01;

  std::string market() const {
    return fmt::format(
        "{{currency: USD, rate: 4%, currencies: {{EUR: {{rate: {}}}}}, assets: {{"
        "A: {{currency: EUR, spot: {}, dividend_yield: {}, model: {{type: black_scholes, vol: {}}}}}, "
        "EURUSD: {{pair: [EUR, USD], spot: {}, model: {{type: black_scholes, vol: 10%}}}}}}}}",
        rate, spot, yield, vol, fx);
  }
  double call(double years) const {
    return 10 * fx * std::exp(-rate * years) * black(spot * std::exp((rate - yield) * years), 100, vol * vol * years);
  }
};

std::string pnl_job(const Inputs& later) {
  return fmt::format(
      "simulation: {{paths: 65536, generator: sobol}}\nmarket: {}\npnl: {{advance: 1W, market: {}}}\n"
      "instruments: [{{type: european, option: call, strike: 100, expiry: 1, underlying: A, quantity: 10}}]\n",
      Inputs().market(), later.market());
}

TEST(Pnl, EachStepIsBlackScholesAfterItsOwnMove) {
  const Inputs later = {101, 1.09, 0.255, 0.021, 0.012};
  const Results results = price(parse(pnl_job(later)));
  const Pnl& pnl = *results.rows[0].pnl;
  Inputs now;
  double before = now.call(1);
  const auto expect_step = [&](const Figure& step, double Inputs::*moved) {
    if (moved != nullptr) now.*moved = later.*moved;
    const double after = now.call(1 - 7.0 / 365);
    EXPECT_NEAR(step.value, after - std::exchange(before, after), 4 * step.std_error + 1e-4);
    EXPECT_LT(step.std_error, 0.002);
    return step.value;
  };
  double sum = expect_step(pnl.steps.time, nullptr);
  for (const auto& [step, moved] : {std::pair(pnl.steps.spot, &Inputs::spot),
                                    {pnl.steps.fx, &Inputs::fx},
                                    {pnl.steps.vol, &Inputs::vol},
                                    {pnl.steps.rate, &Inputs::rate},
                                    {pnl.steps.other, &Inputs::yield}})
    sum += expect_step(step, moved);
  EXPECT_NEAR(sum, pnl.change.value, 1e-12);

  const Pnl::ByGreeks& terms = pnl.by_greeks;
  EXPECT_NEAR(terms.delta.value + terms.gamma.value, pnl.steps.spot.value + pnl.steps.fx.value, 0.04);
  EXPECT_NEAR(terms.vega.value, pnl.steps.vol.value, 0.06);
  EXPECT_NEAR(terms.rho.value, pnl.steps.rate.value, 0.02);
  EXPECT_NEAR(terms.unexplained.value, pnl.steps.other.value, 0.1);
  EXPECT_THAT(results.rows[0].greeks, testing::IsEmpty());
  EXPECT_EQ(results.totals[0].pnl->steps.vol.value, pnl.steps.vol.value);
}

TEST(Pnl, DoesNotDependOnTheGreeksThatAreAskedFor) {
  const std::string job = pnl_job({.spot = 103, .fx = 1.2});
  const Row plain = rows_of(job, {.paths = 2048})[0];
  const Row asked = rows_of(job + "greeks: all", {.paths = 2048})[0];
  EXPECT_EQ(plain.pnl->by_greeks.unexplained.value, asked.pnl->by_greeks.unexplained.value);
}

// The later market has another model, a new asset, a moved dividend, and the fixing that was passed.
TEST(Pnl, EndsAtTheLaterDaysOwnPrice) {
  const std::string rest =
      "simulation: {paths: 32768, steps_per_year: 52}\ninstruments: [{type: asian, option: put, strike: 100, start: "
      "2026-06-01, "
      "expiry: 2026-09-01, fixings: [2026-06-12, 2026-06-15, 2026-09-01], underlying: {worst_of: [B, C]}}]\n";
  const std::string later =
      "{rate: {1M: 3%, 1Y: 5%}, correlation: [[B, C, 0.1]], assets: {A: {spot: 1, model: {type: black_scholes, vol: "
      "1%}}, "
      "B: {spot: 97, fixings: {-4D: 99, -1D: 90}, dividends: {2026-07-20: 6}, model: {type: black_scholes, vol: 30%}}, "
      "C: {spot: 99, fixings: {2026-06-15: 98}, model: {type: heston, v0: 0.09, kappa: 1, theta: 0.04, sigma: 0.6, "
      "rho: -0.7}}}}";
  const Row today =
      rows_of(fmt::format("valuation_date: 2026-06-12\n{}pnl: {{advance: 2026-06-16, market: {}}}\nmarket: {{rate: 3%, "
                          "correlation: 0.8, assets: {{"
                          "B: {{spot: 100, dividends: {{2026-08-20: 2}}, model: {{type: black_scholes, vol: 25%}}}}, "
                          "C: {{spot: 101, fixings: {{2026-06-12: 96}}, model: {{type: black_scholes, vol: 25%}}}}}}}}",
                          rest, later))[0];
  std::string whole = later;
  whole.insert(whole.find("2026-06-15: 98"), "2026-06-12: 96, ");
  const Row tomorrow = rows_of(fmt::format("valuation_date: 2026-06-16\n{}market: {}", rest, whole))[0];
  ASSERT_TRUE(today.pnl);
  EXPECT_TRUE(is_worth(tomorrow, today.price + today.pnl->change.value, 0.03, 4 * tomorrow.std_error));
}

TEST(Pnl, IsLeftOutOfATradeWhoseAssetHasGoneAndTheTotalSaysSo) {
  const Results results = price(
      parse(one_asset_job("{type: forward, strike: 100, expiry: 1}, {type: script, events: [{at: 1, do: pay 1}]}") +
                "pnl: {market: {rate: 0}}",
            {.paths = 100}));
  EXPECT_THAT(results.rows[0].warnings, testing::ElementsAre(HasSubstr("pnl.market has no asset \"A\"")));
  EXPECT_EQ(results.totals[0].lacking_pnl, 1);
  EXPECT_DOUBLE_EQ(results.totals[0].pnl->steps.rate.value, 1 - std::exp(-0.05));
}

TEST(Pnl, WarnsOfAFixingThatTheLaterMarketLacks) {
  const auto row = [](std::string_view fixings) {
    return rows_of(one_asset_job("{type: european, option: call, strike: 95, expiry: 2026-06-15}") +
                       fmt::format("valuation_date: 2026-06-12\npnl: {{advance: 4D, market: {{rate: 5%, assets: {{A: "
                                   "{{spot: 120, {}model: {{type: black_scholes, vol: 20%}}}}}}}}}}",
                                   fixings),
                   {.paths = 2000})[0];
  };
  EXPECT_THAT(row("").warnings, testing::ElementsAre(HasSubstr("A has no fixing at 2026-06-15")));
  const Row fixed = row("fixings: {2026-06-15: 118}, ");
  EXPECT_THAT(fixed.warnings, testing::IsEmpty());
  EXPECT_DOUBLE_EQ(fixed.price + fixed.pnl->change.value, 23);
}

TEST(Pnl, TheLaterMarketNeedNotRepeatADividendThatWasPaid) {
  const auto change = [](std::string_view dividends) {
    const std::string_view model = "model: {type: black_scholes, vol: 20%}";
    return rows_of(one_asset_job("{type: variance_swap, fixings: {every: 1D}, expiry: 1M, strike: 20%, notional: 100, "
                                 "adjust_dividends: true}",
                                 fmt::format("dividends: {{2026-06-15: 5}}, {}", model)) +
                       fmt::format("valuation_date: 2026-06-12\npnl: {{advance: 3D, market: {{rate: 5%, assets: {{A: "
                                   "{{spot: 95, {}{}}}}}}}}}",
                                   dividends, model),
                   {.paths = 2000})[0]
        .pnl->change.value;
  };
  EXPECT_EQ(change(""), change("dividends: {2026-06-15: 5}, "));
}

TEST(Pnl, RateVolsThatStayExplainNothing) {
  for (const char* vols : {"{2026-07-17: 2%, 2027-01-01: 1.2%, 2030-01-01: 0.8%}", "{1M: 2%, 6M: 1.2%, 4Y: 0.8%}"}) {
    const Row row = rows_of(
        fmt::format("valuation_date: 2026-06-12\nmarket: &same {{rate: 4%, rate_model: {{type: hull_white, reversion: "
                    "0.03, vol: {}}}}}\npnl: {{advance: 3D, market: *same}}\ninstruments: [{{type: cap, notional: 100, "
                    "strike: 4%, periods: {{every: 3M, start: 2026-09-16, end: 2028-03-16}}}}]",
                    vols),
        {.paths = 2000})[0];
    EXPECT_NEAR(row.pnl->by_greeks.vega.value, 0, 1e-9) << vols;
  }
}

TEST(Pnl, RefusesAMarketOfOtherCurrenciesAndPartsOfDays) {
  const std::string job = "valuation_date: 2026-06-12\n" + one_asset_job("{type: forward, strike: 1, expiry: 1}");
  EXPECT_THAT(faults_of(job + "pnl: {market: {rate: 0, currency: EUR}}"),
              HasSubstr("pnl.market: must name the same currency"));
  EXPECT_THAT(faults_of(job + "pnl: {advance: 0.001, market: {rate: 0}}"), HasSubstr("whole days"));
  EXPECT_THAT(faults_of(job + "pnl: {market: {rate: 7}}"), HasSubstr("pnl.market.rate: 7 is outside"));
}

}  // namespace
}  // namespace lockstep::test
