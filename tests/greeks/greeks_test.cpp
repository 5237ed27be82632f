// Bumped Greeks against closed forms, and their errors against their spread.
#include "tests/support/closed_forms.hpp"
#include "tests/support/known_jobs.hpp"
#include "tests/support/risk.hpp"

namespace lockstep::test {
namespace {

Row risk_of(std::string_view trade, std::string_view asset = flat_asset, const Simulation& keys = {.paths = 1 << 18}) {
  return rows_of(one_asset_job(trade, asset) + "greeks: all", keys)[0];
}

// value(market, years that have passed). Errors and slack are shares of each Greek's size, or of that of the value.
void expect_greeks(const Row& row, const std::function<double(const Flat&, double)>& value, double error,
                   double slack) {
  const auto moved = [&](double Flat::*number, double step) {
    Flat market = flat;
    market.*number += step;
    return value(market, 0);
  };
  const auto slope = [&](double Flat::*number) { return (moved(number, 1e-5) - moved(number, -1e-5)) / 2e-5; };
  const double worth = value(flat, 0);
  const auto expect = [&](Greek greek, const std::string& input, double truth, double size) {
    size = std::max(std::abs(truth), worth * size);
    EXPECT_TRUE(is_near(greek_of(row, greek, input), truth, error * size, slack * size));
  };
  expect(Greek::delta, "A", slope(&Flat::spot), 0.01);
  expect(Greek::gamma, "A", (moved(&Flat::spot, 0.01) + moved(&Flat::spot, -0.01) - 2 * worth) / 1e-4, 0.001);
  expect(Greek::vega, "A", slope(&Flat::vol), 1);
  expect(Greek::rho, "", slope(&Flat::rate), 1);
  expect(Greek::theta, "", (value(flat, 1e-5) - value(flat, -1e-5)) / 2e-5, 0.2);
  expect(Greek::inputs, "market.assets.A.spot", slope(&Flat::spot), 0.01);
  expect(Greek::inputs, "market.assets.A.model.vol", slope(&Flat::vol), 1);
  expect(Greek::inputs, "market.rate", slope(&Flat::rate), 1);
}

TEST(Greeks, OfAEuropeanWithEveryWayOfSampling) {
  for (const Simulation& keys :
       {Simulation{.paths = 1 << 18}, Simulation{.paths = 1 << 16, .generator = Generator::sobol},
        Simulation{.generator = Generator::mt19937, .antithetic = true, .control_variate = true, .tolerance = 0.01}}) {
    expect_greeks(
        risk_of("{type: european, option: call, strike: 105, expiry: 0.7}", flat_asset, keys),
        [](const Flat& flat, double gone) { return flat.vanilla(105, 0.7 - gone); }, 0.02, 0.01);
  }
}

double digital(const Flat& flat, double gone) {
  return (flat.vanilla(114.999, 1 - gone) - flat.vanilla(115.001, 1 - gone)) / 0.002;
}

TEST(Greeks, OfADigital) {
  expect_greeks(risk_of("{type: digital, option: call, strike: 115, expiry: 1}"), digital, 0.05, 0.03);
}

TEST(Greeks, OfADigitalHoweverItIsScripted) {
  for (const char* statements : {"f = max(spot() - 115, 0); if f == 0 then pay 0 else pay 1 end",
                                 "if spot() > 115 then f = 1 end; if f > 0 then pay 1 / f end",
                                 "if spot() > 115 then f = 1 end; if spot() > 115 and f == 1 then pay 1 end"}) {
    expect_greeks(risk_of(fmt::format("{{type: script, state: {{f: 0}}, events: [{{at: 1, do: '{}'}}]}}", statements),
                          flat_asset, {.paths = 1 << 20}),
                  digital, 0.05, 0.03);
  }
}

// With no interest, it is worth its notional whenever it is called.
TEST(Greeks, ANoteThatOnlyRepaysHasNone) {
  const std::vector<Row> rows =
      rows_of(one_asset_job("{type: autocallable, initial: 100, notional: 100, expiry: 2, observations: {count: 8}, "
                            "autocall_level: 1, coupon: 0, coupon_level: 1},"
                            "{type: script, state: {a: 1}, expiry: 2, events: [{at: {count: 8}, do: if a == 1 and "
                            "spot() >= 100 then pay 100; a = 0 end},"
                            "{at: 2, do: pay 100 * a}]}",
                            flat_asset, "0") +
                  "greeks: [delta, gamma, vega, theta, inputs]",
              {.paths = 5000});
  for (const Row& row : rows) {
    ASSERT_GE(row.greeks.size(), 6);
    for (const Sensitivity& found : row.greeks)
      EXPECT_NEAR(found.input == "market.rate" ? 0 : found.value, 0, 1e-5) << row.id << ' ' << found.input;
  }
}

TEST(Greeks, ASpotAtALevelStaysOnItsSide) {
  const char* terms = "type: barrier, option: call, strike: 90, expiry: 1, lower: 100, monitoring: continuous";
  const Row out = risk_of(fmt::format("{{{}, knock: out}}", terms));
  for (const Greek greek : {Greek::delta, Greek::gamma}) EXPECT_TRUE(is_near(greek_of(out, greek, "A"), 0, 0));
  expect_greeks(
      risk_of(fmt::format("{{{}, knock: in}}", terms)),
      [](const Flat& flat, double gone) { return flat.vanilla(90, 1 - gone); }, 0.02, 0.01);
}

// By reflection, for a strike above the barrier.
TEST(Greeks, OfABarrierFarAndNear) {
  for (const double barrier : {80.0, 98.5}) {
    const auto knock_out = [=](const Flat& flat, double gone) {
      Flat mirrored = flat;
      mirrored.spot = barrier * barrier / flat.spot;
      return flat.vanilla(100, 1 - gone) -
             std::pow(barrier / flat.spot, 2 * flat.drift() / (flat.vol * flat.vol)) * mirrored.vanilla(100, 1 - gone);
    };
    expect_greeks(
        risk_of(fmt::format(
            "{{type: barrier, option: call, strike: 100, expiry: 1, knock: out, lower: {}, monitoring: continuous}}",
            barrier)),
        knock_out, barrier < 90 ? 0.05 : 0.08, 0.02);
  }
}

TEST(Greeks, AStartOfTodayKeepsTheUnshiftedSpot) {
  const Row forward = risk_of("{type: forward_start, option: call, start: 0, expiry: 1}");
  expect_greeks(
      forward, [](const Flat& flat, double gone) { return flat.vanilla(100, 1 - gone); }, 0.02, 0.01);
}

TEST(Greeks, OfWhatIsCertain) {
  const Row owed = risk_of("{type: european, option: call, strike: 90, expiry: -0.5, payment: 2, quantity: 2}",
                           "fixings: {-0.5: 97}, model: {type: black_scholes, vol: 25%}");
  EXPECT_TRUE(is_near(greek_of(owed, Greek::delta, "A"), 0, 0));
  EXPECT_TRUE(is_near(greek_of(owed, Greek::theta), 0.05 * owed.price, 0, 1e-6));
  EXPECT_TRUE(is_near(greek_of(owed, Greek::inputs, "market.rate"), -2 * owed.price, 0, 1e-4));
  const Row exercised = risk_of("{type: american, option: put, strike: 300, expiry: 0.1}");
  EXPECT_TRUE(is_near(greek_of(exercised, Greek::delta, "A"), -1, 0, 1e-9));
  EXPECT_TRUE(is_near(greek_of(exercised, Greek::inputs, "market.assets.A.spot"), -1, 0, 1e-6));
  EXPECT_TRUE(is_near(greek_of(exercised, Greek::theta), 0, 0));
}

// Against scenarios, which train their own rules.
TEST(Greeks, OfABermudanHoldItsRule) {
  for (const char* asset :
       {flat_asset, "model: {type: heston, v0: 0.06, kappa: 2, theta: 0.06, sigma: 0.4, rho: -0.5}"}) {
    const std::vector<Row> rows =
        rows_of(one_asset_job("{type: bermudan, option: put, strike: 105, expiry: 1, exercise: {count: 6}}", asset) +
                    "greeks: all\nscenarios: [{name: s, grid: {spot: [5%, -5%]}}, {name: v, grid: {vol: [2%, -2%]}}]",
                {.paths = 1 << 17, .steps_per_year = 12, .training_paths = 1 << 15});
    const double delta = (rows[1].price - rows[2].price) / 10;
    EXPECT_TRUE(is_near(greek_of(rows[0], Greek::delta, "A"), delta, 0.005, 0.005));
    EXPECT_TRUE(is_near(greek_of(rows[0], Greek::inputs, "market.assets.A.spot"), delta, 0.005, 0.01));
    EXPECT_TRUE(is_near(greek_of(rows[0], Greek::gamma, "A"), (rows[1].price + rows[2].price - 2 * rows[0].price) / 25,
                        0.001, 0.001));
    EXPECT_TRUE(is_near(greek_of(rows[0], Greek::vega, "A"), (rows[3].price - rows[4].price) / 0.04, 0.6, 0.6));
  }
}

// An exchange option is homogeneous in the two spots, so its gammas are tied to each other.
TEST(Greeks, CrossGammaOfAnExchangeOption) {
  const Row row = rows_of(R"(
market: {rate: 2%, correlation: 0.3, assets: {A: {spot: 100, model: &m {type: black_scholes, vol: 20%}}, B: {spot: 50, model: *m}}}
greeks: [gamma, cross_gamma]
instruments: [{type: european, underlying: {basket: {A: 1, B: -2}}, option: call, strike: 0, expiry: 1}])")[0];
  const double deviation = 0.2 * std::sqrt(1.4);
  const double gamma = std::exp(-deviation * deviation / 8) / std::sqrt(2 * std::numbers::pi) / (100 * deviation);
  EXPECT_TRUE(is_near(greek_of(row, Greek::gamma, "A"), gamma, 0.01 * gamma, 0.01 * gamma));
  EXPECT_TRUE(is_near(greek_of(row, Greek::cross_gamma, "A,B"), -2 * gamma, 0.02 * gamma, 0.02 * gamma));
}

// Over 24 seeds, the ratio of the spread to the error is 1, give or take 0.15.
TEST(Greeks, TheGammasOfAnAutocallableAreStableAndTheirErrorsHonest) {
  const auto row_with = [](u64 paths, u64 seed) {
    return price(read_job(source_file("configs/greeks.yaml"), {.paths = paths, .seed = seed})).rows[0];
  };
  std::vector<Row> rows;
  rows.reserve(24);
  for (u64 seed = 0; seed < 24; ++seed) rows.push_back(row_with(1 << 14, 1000 * seed * seed));
  const Row full = row_with(1 << 20, 7);
  for (const char* asset : {"ACME", "BOLT", "CRUX"}) {
    const Sensitivity gamma = greek_of(full, Greek::gamma, asset);
    EXPECT_LT(gamma.std_error, 0.1 * std::abs(gamma.value)) << asset;
    double spread = 0;
    double error = 0;
    for (const Row& row : rows) {
      const Sensitivity one = greek_of(row, Greek::gamma, asset);
      spread += std::pow(one.value - gamma.value, 2);
      error += std::pow(one.std_error, 2);
    }
    EXPECT_NEAR(std::sqrt(spread / error), 1, 0.45) << asset;
  }
}

TEST(Greeks, NeverMoveAPriceAndDoNotDependOnTheBook) {
  const std::string text = read_file(source_file("tests/jobs/risk.yaml"));
  const Simulation keys = {.paths = 700};
  const std::vector<Row> whole = rows_of(text, keys);
  const std::vector<Row> plain = rows_of(text.substr(0, text.find("greeks:")), keys);
  JobSpec spec = *parse(text).book().spec;
  spec.simulation.paths = keys.paths;
  const std::size_t each = whole.size() / plain.size();
  for (std::size_t i = 0; i < plain.size(); ++i) {
    EXPECT_EQ(std::pair(whole[i * each].price, whole[i * each].std_error),
              std::pair(plain[i].price, plain[i].std_error));
    JobSpec alone = spec;
    alone.instruments = {spec.instruments[i]};
    EXPECT_EQ(to_csv(Results{price(Job(alone)).rows}),
              to_csv(Results{{whole.begin() + i * each, whole.begin() + (i + 1) * each}}))
        << i;
  }
}

}  // namespace
}  // namespace lockstep::test
