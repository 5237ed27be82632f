// Stochastic local vol meets its quotes, and lies between local vol and Heston's model.
#include "tests/support/characteristic.hpp"
#include "tests/support/quotes.hpp"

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
