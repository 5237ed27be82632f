// Stochastic local vol meets its quotes, and lies between local vol and Heston's model.
#include "tests/support/characteristic.hpp"
#include "tests/support/quotes.hpp"
#include "tests/support/risk.hpp"

namespace lockstep::test {
namespace {

constexpr Slv ordinary_slv = {0.04, 1.5, 0.05, 0.6, -0.6};

Row value_under(const Asset& asset, const Trade& trade) {
  return price(Job(job_on(asset, {trade}, {.paths = 1 << 17, .generator = Generator::sobol}))).rows[0];
}

testing::AssertionResult agree(const Row& row, const Row& other, double slack) {
  return is_worth(row, other.price, 0.02, 4 * other.std_error + slack);
}

const Trade knock_out_put = {
    .terms = Barrier{.option = Option::put, .strike = 100, .expiry = 1.0, .lower = 75, .monitoring = Continuous{}}};

TEST(Slv, RepricesItsQuotes) {
  Asset asset = quoted_asset(ordinary_slv, quotes_of(skewed_vol, {0.1, 0.5, 1}));
  EXPECT_LT(mean_of(repricing_errors(asset)), 0.05);
  asset.dividends = {{0.3, 1}, {0.5, 2}};
  EXPECT_LT(mean_of(repricing_errors(asset)), 0.05);
}

TEST(Slv, WithNoMixingIsLocalVol) {
  const Quotes quotes = quotes_of(skewed_vol, {0.5, 1});
  Slv unmixed = ordinary_slv;
  unmixed.mixing = 0;
  for (const Trade& trade : {knock_out_put, Trade{.terms = American{Option::put, 100, 1.0}}})
    EXPECT_TRUE(agree(value_under(quoted_asset(unmixed, quotes), trade),
                      value_under(quoted_asset(LocalVol{}, quotes), trade), 0.02));
}

TEST(Slv, OnHestonsOwnQuotesIsHeston) {
  const Heston heston = {0.04, 1.5, 0.05, 0.6, -0.6};
  const auto vol = [&](double time, double moneyness) {
    const double strike = std::exp(moneyness);
    return vol_of_call(fourier_call(1, strike, characteristic(time, heston)), 1, strike, time);
  };
  const Quotes quotes = quotes_of(vol, {0.04, 0.12, 0.25, 0.5, 0.75, 1});
  const Trade forward_start = {.terms = ForwardStart{Option::put, 0.5, 1.0, 0.95}};
  for (const Trade& trade : {knock_out_put, forward_start}) {
    const Row expected = value_under({flat.spot, flat.yield, heston}, trade);
    const Row row = value_under(quoted_asset(ordinary_slv, quotes), trade);
    EXPECT_TRUE(agree(row, expected, 0.01));
    const double local = value_under(quoted_asset(LocalVol{}, quotes), trade).price;
    EXPECT_LT(std::abs(row.price - expected.price), std::abs(local - expected.price) / 2);
  }
}

TEST(Slv, ALeverageThatCannotMeetItsQuotesSaysSo) {
  const Quotes quotes = quotes_of([](double, double) { return 0.2; }, {1});
  const auto row_under = [&](const Slv& model) {
    return price(Job(job_on(quoted_asset(model, quotes), {put(100, 0.9)}, {.paths = 1024}))).rows[0];
  };
  EXPECT_THAT(row_under({0.04, 0.5, 0.04, 1, -0.7}).warnings,
              testing::Contains(testing::HasSubstr("the leverage of A misses")));
  EXPECT_THAT(JobError(row_under({0.04, 0.1, 0.01, 4, -0.7}).faults).what(),
              testing::HasSubstr("lower mixing or sigma"));
  for (const std::uint64_t particles : {1 << 10, 1 << 17})
    EXPECT_THAT(row_under({0.04, 1.5, 0.05, 0.6, -0.6, 1, particles}).warnings, testing::IsEmpty());
}

TEST(Slv, ASteepSkewsNarrowPeakIsNoMiss) {
  Quotes quotes;
  for (int i = -16; i <= 4; ++i) {
    const double x = 0.43 * i - 0.85;
    const double vol = 0.16 * std::sqrt((1 - 0.85 * (x + 0.85) + std::sqrt(x * x + 0.2775)) / 2);
    quotes.rows.push_back({1.0, flat.forward(1) * std::exp(0.05 * i), {}, vol});
  }
  EXPECT_THAT(calibrate(quoted_asset(Slv{0.04, 1.5, 0.05, 0.3, -0.6}, quotes)).warnings, testing::IsEmpty());
}

TEST(Slv, AFitKeepsToWhereALeverageExists) {
  const auto smile = [](double, double moneyness) { return std::sqrt(0.02 + 0.3 * std::hypot(moneyness, 0.02)); };
  const Quotes quotes = quotes_of(smile, {1});
  const Heston free = std::get<Heston>(calibrate(quoted_asset(Heston{}, quotes, Fit{})).parameters);
  EXPECT_GT(free.sigma * free.sigma, 30 * free.kappa * free.theta);
  const Slv kept = std::get<Slv>(calibrate(quoted_asset(Slv{.particles = 1024}, quotes, Fit{})).parameters);
  EXPECT_LT(kept.sigma * kept.sigma, 16 * (kept.kappa * kept.theta + kept.v0 / 10));
}

TEST(Slv, AQuotedVanillaHasBlacksThetaAndRiskToADividend) {
  Asset asset = quoted_asset(ordinary_slv, {{{0.5, 100, {}, flat.vol}}});
  const auto row_of = [&](Greek greek) {
    JobSpec spec =
        job_on(asset, {put(100, 0.5)}, {.paths = 1 << 15, .generator = Generator::sobol, .steps_per_year = 64});
    spec.greeks = {greek};
    return price(Job(spec)).rows[0];
  };
  const double theta = (flat.vanilla(100, 0.499, -1) - flat.vanilla(100, 0.501, -1)) / 0.002;
  EXPECT_TRUE(is_near(greek_of(row_of(Greek::theta), Greek::theta), theta, 0.08, 0.15));
  asset.dividends = {{0.1, 3}};
  const auto value = [](double paid) {
    return Flat{.spot = 100 - paid * 100 / flat.forward(0.1)}.vanilla(100, 0.5, -1);
  };
  EXPECT_TRUE(is_near(greek_of(row_of(Greek::inputs), Greek::inputs, "market.assets.A.dividends.0.1"),
                      (value(3.01) - value(2.99)) / 0.02, 0.01, 0.01));
}

TEST(Slv, ARowIsTheSameWhateverElseTheEngineHasPriced) {
  Slv model = ordinary_slv;
  model.particles = 4096;
  const Asset asset = quoted_asset(model, quotes_of(skewed_vol));
  const auto first_price = [&](Engine& engine, const std::vector<Trade>& trades) {
    return engine.price(Job(job_on(asset, trades, {.paths = 1024}))).rows[0].price;
  };
  Engine one({.device = Device::cpu, .threads = 1});
  Engine three({.device = Device::cpu, .threads = 3});
  const double alone = first_price(one, {put(95, 0.3)});
  EXPECT_EQ(first_price(three, {put(95, 0.3), put(95, 2.5)}), alone);
  EXPECT_EQ(first_price(three, {put(95, 0.3)}), alone);
  EXPECT_EQ(first_price(one, {put(95, 2.5)}), first_price(three, {put(95, 2.5)}));
}

}  // namespace
}  // namespace lockstep::test
