// Risk through a fit, against closed forms and against fitting again.
#include "tests/support/quotes.hpp"
#include "tests/support/risk.hpp"

namespace lockstep::test {
namespace {

constexpr std::size_t hedge_row = 13;  // at 0.5, one strike below the money

const Slv few_particles = {0.04, 1.5, 0.05, 0.5, -0.6, 1, 1 << 14};

Row risk_of(const Asset& asset, const Trade& trade, const std::vector<Greek>& greeks, std::uint64_t paths = 1 << 15,
            std::uint64_t seed = 0) {
  JobSpec spec = job_on(asset, {trade}, {.paths = paths, .seed = seed, .steps_per_year = 64});
  spec.greeks = greeks;
  return price(Job(spec)).rows[0];
}

std::string quote_input(std::size_t row) { return fmt::format("market.assets.A.quotes[{}]", row); }

double sum_of(
    const Row& row, Greek greek, std::string_view part, double (*size)(double) = [](double x) { return x; }) {
  double sum = 0;
  for (const Sensitivity& own : row.greeks)
    sum += own.greek == greek && own.input.find(part) != std::string::npos ? size(own.value) : 0;
  return sum;
}

TEST(QuoteRisk, AQuotedVanillaIsHedgedByItself) {
  const Quotes quotes = quotes_of(skewed_vol, {0.1, 0.5, 1});
  const double strike = quotes.rows[hedge_row].strike.value_or(0);
  const double vol = quotes.rows[hedge_row].vol.value_or(0);
  const auto value = [&](double spot, double at) { return Flat{.spot = spot, .vol = at}.vanilla(strike, 0.5, -1); };
  const double vega = (value(100, vol + 1e-5) - value(100, vol - 1e-5)) / 2e-5;
  const double delta = (value(100.01, vol) - value(99.99, vol)) / 0.02;
  for (const Model& model : std::vector<Model>{LocalVol{}, few_particles}) {
    const Row row = risk_of(quoted_asset(model, quotes), put(strike, 0.5),
                            {Greek::delta, Greek::vega, Greek::vega_by_expiry, Greek::inputs}, 1 << 17);
    EXPECT_TRUE(is_near(greek_of(row, Greek::delta, "A"), delta, 0.01, 0.004));
    EXPECT_TRUE(is_near(greek_of(row, Greek::inputs, "market.assets.A.spot"), delta, 0.02, 0.004));
    EXPECT_TRUE(is_near(greek_of(row, Greek::vega_by_expiry, "A,0.5"), vega, 0.02 * vega, 0.015 * vega));
    EXPECT_TRUE(is_near(greek_of(row, Greek::vega_by_expiry, "A,0.1"), 0, 0.02 * vega, 0.015 * vega));
    EXPECT_EQ(greek_of(row, Greek::vega_by_expiry, "A,1", false).value, 0);
    EXPECT_NEAR(sum_of(row, Greek::vega_by_expiry, "A"), greek_of(row, Greek::vega, "A").value, 1e-9 * vega);
    EXPECT_TRUE(is_near(greek_of(row, Greek::inputs, quote_input(hedge_row)), vega, 0.05 * vega, 0.02 * vega));
    EXPECT_NEAR(sum_of(row, Greek::inputs, "quotes["), vega, 0.03 * vega);
    EXPECT_LT(sum_of(row, Greek::inputs, "quotes[", std::abs), 2 * vega);
  }
}

TEST(QuoteRisk, InputsAreThoseOfFittingAgain) {
  const Quotes quotes = quotes_of(skewed_vol, {0.1, 0.5, 1});
  const Trade trade = {
      .terms =
          Asian{.option = Option::put, .strike = 97.0, .expiry = 0.75, .fixings = std::vector<Time>{0.25, 0.5, 0.75}}};
  for (const auto& [model, fit] : std::vector<std::pair<Model, std::optional<Fit>>>{
           {LocalVol{}, {}}, {BlackScholes{}, Fit{}}, {Heston{}, Fit{}}, {Heston{.kappa = 2}, Fit{}}}) {
    const Row row = risk_of(quoted_asset(model, quotes, fit), trade, {Greek::inputs}, 1 << 17);
    for (const std::size_t moved : {std::size_t{4}, hedge_row, std::size_t{23}}) {
      const auto value = [&, &model = model, &fit = fit](double by) {
        Quotes other = quotes;
        other.rows[moved].vol = quotes.rows[moved].vol.value_or(0) + by;
        return risk_of(quoted_asset(model, other, fit), trade, {}, 1 << 17).price;
      };
      const double slope = (value(5e-4) - value(-5e-4)) / 1e-3;
      EXPECT_TRUE(is_near(greek_of(row, Greek::inputs, quote_input(moved)), slope, 0.8, 0.1)) << model.index();
    }
  }
}

TEST(QuoteRisk, PastTheLastQuoteItFallsOnTheLaterExpiries) {
  const Asset asset =
      quoted_asset(LocalVol{}, {{{0.5, 100, {}, flat.vol}, {0.9, 100, {}, flat.vol}, {1.0, 100, {}, flat.vol}}});
  const Row row = risk_of(asset, put(100, 1.2), {Greek::inputs}, 1 << 17);
  // Its variance is that at 1, and 0.4 times that between 0.5 and 1.
  const double vega = (Flat{.vol = 0.251}.vanilla(100, 1.2) - Flat{.vol = 0.249}.vanilla(100, 1.2)) / 0.002;
  for (const auto& [quote, share] : {std::pair(0, -0.2 / 1.2), {1, 0.0}, {2, 1.4 / 1.2}})
    EXPECT_TRUE(is_near(greek_of(row, Greek::inputs, quote_input(quote)), share * vega, 0.8, 0.03 * vega));
}

TEST(QuoteRisk, ErrorsAreTheSpreadOverSeeds) {
  constexpr int seeds = 24;
  const Quotes quotes = quotes_of(skewed_vol, {0.1, 0.5});
  for (const Asset& asset : {quoted_asset(LocalVol{}, quotes), quoted_asset(Heston{}, quotes, Fit{})}) {
    std::vector<Row> rows(seeds);
    for (int seed = 0; seed < seeds; ++seed)
      rows[seed] = risk_of(asset, put(95, 0.4), {Greek::vega_by_expiry, Greek::inputs}, 8192, seed);
    for (const auto& [greek, input] :
         {std::pair<Greek, std::string>(Greek::vega_by_expiry, "A,0.5"), {Greek::inputs, quote_input(hedge_row)}}) {
      double sum = 0;
      double squares = 0;
      double claimed = 0;
      for (const Row& row : rows) {
        const Sensitivity own = greek_of(row, greek, input);
        sum += own.value;
        squares += own.value * own.value;
        claimed += own.std_error * own.std_error / seeds;
      }
      EXPECT_NEAR(std::sqrt((squares - sum * sum / seeds) / (seeds - 1) / claimed), 1, 0.45) << input;
    }
  }
}

TEST(QuoteRisk, ASurfaceHasVegaByExpiryToo) {
  const Surface surface = {{0.5, 1.0}, {80, 100, 120}, {{0.25, 0.25, 0.25}, {0.25, 0.25, 0.25}}};
  const Row row = risk_of({flat.spot, flat.yield, LocalVol{surface}}, put(100, 0.75), {Greek::vega_by_expiry}, 1 << 17);
  const double vega = (Flat{.vol = 0.251}.vanilla(100, 0.75) - Flat{.vol = 0.249}.vanilla(100, 0.75)) / 0.002;
  EXPECT_TRUE(is_near(greek_of(row, Greek::vega_by_expiry, "A,0.5"), vega / 3, 0.3, 0.2));
  EXPECT_TRUE(is_near(greek_of(row, Greek::vega_by_expiry, "A,1"), 2 * vega / 3, 0.3, 0.2));
}

}  // namespace
}  // namespace lockstep::test
