// A local vol fitted to quotes: with spreads, holes and arbitrage, and under stress.
#include <random>

#include "tests/support/quotes.hpp"

namespace lockstep::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Lt;

TEST(LocalVolFit, PathsGiveBackTheQuotes) {
  Asset asset = quoted_asset(LocalVol{}, quotes_of(skewed_vol));
  EXPECT_LT(calibrate(asset).max_error, 2e-4);
  EXPECT_THAT(repricing_errors(asset), Each(Lt(0.12)));
  asset.dividends = {{0.3, 1}, {1.0, 1.5}, {1.6, 3}};
  EXPECT_THAT(repricing_errors(asset), Each(Lt(0.12)));
}

TEST(LocalVolFit, OneQuoteIsBlackScholes) {
  const Asset asset = quoted_asset(LocalVol{}, {{{.expiry = 1.0, .moneyness = 1, .vol = flat.vol}}});
  const auto rows = price(Job(job_on(asset, {put(70, 0.4), put(130, 3)}, {.steps_per_year = 12}))).rows;
  EXPECT_TRUE(is_worth(rows[0], flat.vanilla(70, 0.4, -1), 0.001));
  EXPECT_TRUE(is_worth(rows[1], flat.vanilla(130, 3, -1), 0.03));
  EXPECT_THAT(rows[0].warnings, IsEmpty());
  EXPECT_THAT(rows[1].warnings, Contains(HasSubstr("past the last quotes")));
}

TEST(LocalVolFit, AnEventOnTheLastDayDoesNotGoOnForEver) {
  const Asset asset = quoted_asset(LocalVol{}, {{{1.0, 100, {}, 0.2}, {1.003, 100, {}, 0.205}}});
  const double rate = 0.2 * 0.2 + (0.205 * 0.205 - 0.2 * 0.2) * 2;
  const double vol = std::sqrt((0.205 * 0.205 * 1.003 + rate * 0.247) / 1.25);
  const Row row =
      price(Job(job_on(asset, {put(100, 1.25)}, {.paths = 1 << 15, .generator = Generator::sobol}))).rows[0];
  EXPECT_TRUE(is_worth(row, Flat{.vol = vol}.vanilla(100, 1.25, -1), 0.01, 0.02));
}

TEST(LocalVolFit, AStaleSpotDoesNotBecomeAHugeYield) {
  const Quotes quotes = {{{.expiry = 0.003, .strike = 100, .option = Option::call, .price = 0.48},
                          {.expiry = 0.003, .strike = 100, .option = Option::put, .price = 0.37},
                          {1.0, 100, {}, 0.2}},
                         Quotes::Forwards::parity};
  const AssetCalibration fit = calibrate({.spot = flat.spot, .model = LocalVol{}, .quotes = quotes});
  EXPECT_NEAR(fit.forwards[0].forward, 100.11, 0.001);
  EXPECT_NEAR(fit.forwards[1].forward, 100 * std::exp(flat.rate), 0.6);
  EXPECT_THAT(fit.warnings, Contains(HasSubstr("are extrapolated")));
}

TEST(LocalVolFit, OnlyTheRatiosOfWeightsCount) {
  Quotes quotes = quotes_of(skewed_vol, {1});
  for (Quote& quote : quotes.rows) quote.weight = 1e-6;
  EXPECT_LT(calibrate(quoted_asset(LocalVol{}, quotes)).max_error, 2e-4);
  for (int i = 0; i < 12; ++i) quotes.rows.push_back({.expiry = 1.0, .strike = 95 + i, .vol = 0.4, .weight = 1e-12});
  EXPECT_THAT(calibrate(quoted_asset(LocalVol{}, quotes)).warnings, IsEmpty());
}

TEST(LocalVolFit, ASurfacesScenarioKeepsToTheMethodOfItsBase) {
  // A fall in vol adds to the arbitrage at 1.5 years, which the trade never reaches.
  const Surface surface = {{1.0, 1.5}, {80, 100, 120}, {{0.3, 0.25, 0.22}, {0.25, 0.2035, 0.19}}};
  JobSpec spec = job_on({flat.spot, 0.0, LocalVol{surface}}, {put(100, 0.1)}, {.paths = 1 << 14});
  spec.market.rate = 0.0;
  spec.scenarios = {{.name = "grid", .grid = {{Axis::Moves::vol, {-0.001, -0.02, -0.1}}}}};
  const std::vector<Row> rows = price(Job(spec)).rows;
  EXPECT_NEAR(rows[2].change.value_or(Figure{}).value / rows[1].change.value_or(Figure{}).value, 20, 0.5);
  EXPECT_THAT(rows[2].warnings, Contains(HasSubstr("calendar")));
  EXPECT_THAT(rows[3].warnings, Contains(HasSubstr("too much arbitrage to interpolate")));
}

// Calls and puts at each strike, whose mids stray within their spreads.
Quotes noisy_chain() {
  std::mt19937_64 random(3);
  Quotes chain = {.forwards = Quotes::Forwards::parity};
  for (const double time : {0.05, 0.3, 1.0}) {
    for (int i = -20; i <= 10; ++i) {
      const double moneyness = 0.025 * i * std::sqrt(time);
      const double strike = flat.forward(time) * std::exp(moneyness);
      for (const Option option : {Option::call, Option::put}) {
        const double mid = skewed_vol(time, moneyness) + 0.002 * (static_cast<double>(random() % 1000) / 1000 - 0.5);
        const auto at = [&](double vol) {
          return Flat{.vol = vol}.vanilla(strike, time, option == Option::call ? 1 : -1);
        };
        chain.rows.push_back(
            {.expiry = time, .strike = strike, .option = option, .bid = at(mid - 0.002), .ask = at(mid + 0.002)});
      }
    }
  }
  return chain;
}

TEST(LocalVolFit, AChainGivesItsForwardsAndIsMetWithinItsSpreads) {
  const AssetCalibration fit = calibrate({.spot = flat.spot, .model = LocalVol{}, .quotes = noisy_chain()});
  EXPECT_EQ(fit.inside_spread, 1);
  EXPECT_THAT(fit.warnings, IsEmpty());
  ASSERT_EQ(fit.forwards.size(), 3);
  for (const FittedForward& own : fit.forwards) EXPECT_NEAR(own.forward, flat.forward(own.time), 0.02);
  for (const FittedQuote& quote : fit.quotes) {
    if (!quote.dropped.empty()) continue;
    const double moneyness = std::log(quote.strike.value_or(0) / flat.forward(quote.time));
    EXPECT_NEAR(quote.model_vol, skewed_vol(quote.time, moneyness), 0.0012);
  }
}

TEST(LocalVolFit, FlawedQuotesAreListedAndDoNoHarm) {
  Quotes chain = noisy_chain();
  chain.rows[71].bid = 0;
  std::swap(chain.rows[75].bid, chain.rows[75].ask);
  chain.rows[79].expiry = -0.1;
  chain.rows[83].weight = 0;
  for (std::optional<double>* side : {&chain.rows[91].bid, &chain.rows[91].ask}) *side = 1.4 * side->value_or(0);
  const AssetCalibration fit = calibrate({.spot = flat.spot, .model = LocalVol{}, .quotes = chain});
  ASSERT_EQ(fit.quotes.size(), chain.rows.size());
  for (const auto& [row, reason] :
       {std::pair(70, "in the money"), {71, "no bid"}, {75, "above its ask"}, {79, "expired"}, {83, "weight"}})
    EXPECT_THAT(fit.quotes[row].dropped, HasSubstr(reason));
  EXPECT_EQ(std::ranges::count(fit.quotes, true, &FittedQuote::is_stale), 1);
  EXPECT_TRUE(fit.quotes[91].is_stale);
  EXPECT_LT(fit.max_error, 0.002);
  EXPECT_NEAR(fit.forwards[1].forward, flat.forward(0.3), 0.02);
}

TEST(LocalVolFit, ASurfaceWithHolesIsTheQuotesThatRemain) {
  const Asset holed = {flat.spot, flat.yield,
                       LocalVol{{{0.5, 1.0}, {90, 100, 110}, {{0.25, 0.22, unset}, {unset, 0.23, 0.21}}}}};
  const Quotes quotes = {{{0.5, 90, {}, 0.25}, {0.5, 100, {}, 0.22}, {1.0, 100, {}, 0.23}, {1.0, 110, {}, 0.21}}};
  const auto value = [](const Asset& asset) {
    return price(Job(job_on(asset, {put(95, 0.8)}, {.paths = 4096}))).rows[0].price;
  };
  EXPECT_GT(value(holed), 0);
  EXPECT_EQ(value(holed), value(quoted_asset(LocalVol{}, quotes)));
}

TEST(LocalVolFit, AButterflyIsSmoothedAndReportedWithItsSize) {
  const auto humped = [](double, double moneyness) { return 0.2 + 0.05 * std::exp(-std::pow(moneyness / 0.1, 2)); };
  Surface surface = {.expiries = {1.0}, .vols = {{}}};
  for (int strike = 70; strike <= 130; ++strike) {
    surface.strikes.push_back(strike);
    surface.vols[0].push_back(humped(1, std::log(strike / 100.0)));
  }
  const Asset asset = {flat.spot, flat.yield, LocalVol{surface}};
  const AssetCalibration fit = calibrate(asset);
  const FittedQuote worst = std::ranges::max(fit.quotes, {}, &FittedQuote::arbitrage);
  EXPECT_NEAR(worst.strike.value_or(0), 100, 3);
  EXPECT_GT(worst.arbitrage, 0.005);
  const auto call = [&](std::size_t i) { return Flat{.vol = fit.quotes[i].model_vol}.vanilla(surface.strikes[i], 1); };
  for (std::size_t i = 1; i + 1 < fit.quotes.size(); ++i) EXPECT_GT(call(i - 1) - 2 * call(i) + call(i + 1), -1e-4);
  const Row row = price(Job(job_on(asset, {put(80, 1)}, {.paths = 4096}))).rows[0];
  EXPECT_EQ(row.status, Status::ok);
  EXPECT_THAT(row.warnings, Contains(HasSubstr("butterfly arbitrage of")));
}

TEST(LocalVolFit, AnExpiryThatCannotBeFittedFailsOnlyTheTradesThatDependOnIt) {
  const auto vol = [](double time, double) { return time == 1 ? 0.1 : 0.3; };
  const Asset asset = quoted_asset(LocalVol{}, quotes_of(vol, {0.5, 1, 2}));
  const auto rows = price(Job(job_on(asset, {put(100, 0.5), put(100, 1), put(100, 2)}, {.paths = 1 << 17}))).rows;
  EXPECT_TRUE(is_worth(rows[0], Flat{.vol = 0.3}.vanilla(100, 0.5, -1), 0.04));
  EXPECT_THAT(rows[0].warnings, IsEmpty());
  EXPECT_THAT(JobError(rows[1].faults).what(),
              AllOf(HasSubstr("cannot be fitted"), HasSubstr("calendar arbitrage of")));
  EXPECT_TRUE(is_worth(rows[2], Flat{.vol = 0.3}.vanilla(100, 2, -1), 0.06));
}

TEST(LocalVolFit, AMarketThatPricesCanBeStressed) {
  // The first week is so high that most falls in vol leave the second with calendar arbitrage.
  const Surface surface = {
      {0.02, 0.04, 1.0}, {80, 100, 120}, {{0.45, 0.4, 0.38}, {0.33, 0.29, 0.28}, {0.27, 0.22, 0.2}}};
  for (const Asset& asset : {Asset{flat.spot, flat.yield, LocalVol{surface}},
                             Asset{.spot = flat.spot, .model = LocalVol{}, .quotes = noisy_chain()}}) {
    JobSpec spec = job_on(asset, {put(100, 0.04), put(100, 1)}, {.paths = 1024, .steps_per_year = 16});
    spec.scenarios = {
        {.name = "grid", .grid = {{Axis::Moves::spot, {-0.3, 0.0, 0.2}}, {Axis::Moves::vol, {-0.12, 0.3}}}},
        {.name = "rates", .rate = 0.04}};
    const std::vector<Row> rows = price(Job(spec)).rows;
    ASSERT_EQ(rows.size(), 16);
    for (const Row& row : rows) EXPECT_EQ(row.status, Status::ok) << JobError(row.faults).what();
  }
}

TEST(LocalVolFit, AScenarioIsTheJobWithItsQuotesMoved) {
  Quotes quotes = quotes_of(skewed_vol);
  JobSpec spec =
      job_on(quoted_asset(LocalVol{}, quotes), {put(90, 1)}, {.paths = 1 << 15, .generator = Generator::sobol});
  spec.scenarios = {{.name = "storm", .spot = -0.1, .vol = 0.05}};
  const double vol = skewed_vol(1, -0.1) + 0.05;
  const double strike = flat.forward(1) * std::exp(-0.1);
  spec.instruments = {put(strike, 1)};
  EXPECT_TRUE(is_worth(price(Job(spec)).rows[1], Flat{.spot = 90, .vol = vol}.vanilla(strike, 1, -1), 0.01, 0.01));
}

}  // namespace
}  // namespace lockstep::test
