// Early exercise against a grid, against what theory says, and at its edges.
#include <numeric>

#include "tests/support/closed_forms.hpp"
#include "tests/support/random_jobs.hpp"

namespace lockstep::test {
namespace {

using testing::HasSubstr;

// Backward induction on a grid in the log of the price, with the exact transition between dates.
double put_on_grid(double spot, double vol, int years) {
  constexpr int half = 1500;
  constexpr double width = 0.002;
  constexpr double step = 1.0 / 50;
  const int reach = static_cast<int>(8 * vol * std::sqrt(step) / width);
  std::vector<double> weights;
  for (int k = -reach; k <= reach; ++k) {
    weights.push_back(std::exp(-std::pow(k * width - (0.06 - vol * vol / 2) * step, 2) / (2 * vol * vol * step)));
  }
  const double scale = std::exp(-0.06 * step) / std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<double> values(2 * half + 1);
  for (int date = 50 * years; date > 0; --date) {
    for (int i = -half; i <= half; ++i) values[half + i] = std::max(values[half + i], 40 - spot * std::exp(i * width));
    const std::vector<double> later = values;
    for (int i = reach; i + reach < std::ssize(values); ++i) {
      values[i] = scale * std::inner_product(weights.begin(), weights.end(), later.begin() + i - reach, 0.0);
    }
  }
  return values[half];
}

Row row_of(std::string_view trade, std::string_view asset = flat_asset, std::string_view rate = "5%",
           Simulation keys = {}) {
  return rows_of(one_asset_job(trade, asset, rate), {.paths = keys.paths.value_or(1 << 17),
                                                     .steps_per_year = 24,
                                                     .control_variate = keys.control_variate,
                                                     .training_paths = keys.training_paths.value_or(1 << 15),
                                                     .upper_bound = keys.upper_bound})[0];
}

double early_chance(const Row& row) {
  return std::accumulate(row.exercise.begin(), row.exercise.end() - 1, 0.0,
                         [](double sum, const Chance& chance) { return sum + chance.probability; });
}

TEST(Exercise, TheTwentyPutsOfLongstaffAndSchwartz) {
  for (const double spot : {36, 38, 40, 42, 44}) {
    for (const double vol : {0.2, 0.4}) {
      for (const int years : {1, 2}) {
        const Job job({.market = {.rate = 0.06, .assets = {{"A", {.spot = spot, .model = BlackScholes{vol}}}}},
                       .simulation = {.paths = 1 << 18, .control_variate = true},
                       .instruments = {{.terms = Bermudan{Option::put, 40, years * 1.0, Count{50U * years}}}}});
        EXPECT_NEAR(price(job).rows[0].price, put_on_grid(spot, vol, years), 0.005)
            << spot << ' ' << vol << ' ' << years;
      }
    }
  }
}

TEST(Exercise, TheBoundsOfTheMaxCallAreCloseAndHoldItsValue) {
  const Row row = price(read_job(source_file("configs/bermudan.yaml"))).rows[0];
  EXPECT_LE(row.upper_bound->value - row.price, 0.042);
  EXPECT_LT(row.price, 13.902 + 3 * row.std_error);
  EXPECT_GT(row.upper_bound->value, 13.902 - 3 * row.upper_bound->std_error);
}

TEST(Exercise, TheUpperBoundShowsWhatAPoorRuleLeaves) {
  const char* job = R"(
market: {rate: 8%, correlation: 0.3, assets: {A: &a {spot: 100, model: {type: black_scholes, vol: 25%}}, B: *a}}
instruments: [{type: bermudan, underlying: {worst_of: [A, B]}, option: put, strike: 100, expiry: 1, exercise: [0, 0.3, 0.6]}])";
  const Row good = rows_of(job)[0];
  const Row poor = rows_of(job, {.training_paths = 2, .upper_bound = true})[0];
  EXPECT_LT(poor.price, good.price - 0.03);
  EXPECT_GT(poor.upper_bound->value + 3 * poor.upper_bound->std_error, good.price);
}

TEST(Exercise, ACallWithoutDividendsIsNeverExercisedEarly) {
  for (const std::string_view model : models) {
    const std::string asset = fmt::format("model: {}", model);
    const Row american = row_of("{type: american, option: call, strike: 90, expiry: 1}", asset);
    const Row european = row_of("{type: european, option: call, strike: 90, expiry: 1}", asset);
    EXPECT_EQ(early_chance(american), 0) << model;
    EXPECT_TRUE(is_worth(american, european.price, 0.1, 4 * european.std_error)) << model;
  }
}

TEST(Exercise, ACallIsExercisedOnlyJustBeforeADividend) {
  const Row row = row_of("{type: american, option: call, strike: 80, expiry: 1}",
                         "dividends: {0.51: 10}, model: {type: black_scholes, vol: 20%}");
  EXPECT_NEAR(row.exercise[13].time, 0.51, 1e-7);
  EXPECT_GT(row.exercise[13].probability, 0.7);
  EXPECT_EQ(early_chance(row), row.exercise[13].probability);
}

TEST(Exercise, WithNoVolItTakesTheBestDate) {
  double best = 0;
  for (int i = 0; i <= 30 * 24; ++i) best = std::max(best, 100 * (std::exp(-0.04 * i / 24) - std::exp(-0.1 * i / 24)));
  const Row row =
      row_of("{type: american, option: call, strike: 100, expiry: 30}",
             "dividend_yield: 4%, model: {type: black_scholes, vol: 0}", "10%", {.paths = 100, .training_paths = 2});
  EXPECT_NEAR(row.price, best, 1e-9);
  EXPECT_EQ(row.std_error, 0);
}

TEST(Exercise, DeepInTheMoneyItIsExercisedToday) {
  for (const std::string_view model : models) {
    const Row row =
        row_of("{type: american, option: put, strike: 400, expiry: 1, quantity: 3}", fmt::format("model: {}", model));
    EXPECT_EQ(std::tuple(row.price, row.std_error, row.exercise[0].probability), std::tuple(900, 0, 1)) << model;
  }
}

TEST(Exercise, PastDatesWentUnusedAndTodayReadsTheSpot) {
  const char* asset = "fixings: {0: 50}, model: {type: black_scholes, vol: 25%}";
  EXPECT_EQ(row_of("{type: bermudan, option: put, strike: 110, expiry: 1, exercise: [-0.5, 0.5]}", asset).price,
            row_of("{type: bermudan, option: put, strike: 110, expiry: 1, exercise: [0.5, 1]}", asset).price);
  EXPECT_EQ(row_of("{type: american, option: put, strike: 110, expiry: 0}", asset).price, 10);
  EXPECT_EQ(row_of("{type: bermudan, option: put, strike: 110, expiry: 0, exercise: {count: 4}}", asset).price, 10);
  EXPECT_EQ(row_of("{type: american, option: put, strike: 110, expiry: -1D}", asset).status, Status::expired);
}

TEST(Exercise, InAnyMarketItIsWorthMoreThanTheEuropeanAndItsControlIsFair) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    RandomJob job(seed);
    const std::string terms = fmt::format("underlying: {}, option: {}, strike: {}, expiry: 1", job.underlying(),
                                          job.one_of({"call", "put"}), job.number(90, 110));
    const auto american = [&](bool control) {
      return fmt::format("type: american, {}, simulation: {{paths: 20000, training_paths: 8000, control_variate: {}}}",
                         terms, control);
    };
    const std::vector<Row> rows = job.rows(
        {american(false), american(true), fmt::format("type: european, {}, simulation: {{paths: 20000}}", terms)});
    EXPECT_TRUE(is_worth(rows[1], rows[0].price, 1.001 * rows[0].std_error, 4 * rows[0].std_error)) << seed;
    EXPECT_GT(rows[0].price, rows[2].price - 4 * (rows[0].std_error + rows[2].std_error)) << seed;
  }
}

TEST(Exercise, CollinearFeaturesDoNoHarm) {
  const std::string asset = "{spot: 100, dividend_yield: 8%, model: {type: black_scholes, vol: 25%}}";
  const std::vector<Row> rows = rows_of(fmt::format(R"(
market: {{rate: 3%, correlation: 1, assets: {{A: {0}, B: {0}, C: {0}}}}}
simulation: {{paths: 200000, training_paths: 30000, control_variate: true}}
instruments:
  - &call {{type: bermudan, underlying: A, option: call, strike: 95, expiry: 1, exercise: {{count: 6}}}}
  - {{<<: *call, underlying: {{best_of: [A, B, C]}}}}
  - {{<<: *call, underlying: {{basket: {{A: 0.5, B: 0.5}}}}}})",
                                                    asset));
  for (const Row& row : rows) EXPECT_TRUE(is_worth(row, rows[0].price, 0.01, 0.02));
}

TEST(Exercise, ExplainedPathsAddUpToThePriceAndTheChances) {
  const Job job =
      parse(one_asset_job("{type: bermudan, option: put, strike: 105, expiry: 1, payment: 1.5, exercise: {count: 3}}"),
            {.paths = 200, .training_paths = 2000});
  const Engine engine({.device = Device::cpu});
  double sum = 0;
  std::vector<double> exercises(3);
  for (std::uint64_t path = 0; path < 200; ++path) {
    const Explanation one = engine.explain(job, {}, path);
    sum += one.value;
    const Explanation::Decision& last = one.decisions.back();
    exercises[one.decisions.size() - 1] += last.exercised ? 1 : 0;
    ASSERT_EQ(one.cash_flows.size(), last.exercised ? 1 : 0);
    if (!last.exercised) continue;
    EXPECT_NEAR(one.cash_flows[0].amount * one.cash_flows[0].discount, one.value, 1e-11);
    EXPECT_GT(last.intrinsic, last.continuation.value_or(0) - 0.01);
  }
  const Row row = price(job).rows[0];
  EXPECT_NEAR(sum / 200, row.price, 1e-12);
  for (std::size_t i = 0; i < 3; ++i) EXPECT_EQ(row.exercise[i].probability, exercises[i] / 200);
}

TEST(Exercise, AnAutocallableGivesTheChanceOfEachCall) {
  const Row row = row_of(
      "{type: autocallable, initial: 100, notional: 1, expiry: 2, observations: [1, 2], autocall_level: 1.1, coupon: "
      "0, coupon_level: 0}");
  ASSERT_EQ(row.exercise.size(), 2);
  EXPECT_NEAR(row.exercise[0].probability, std::erfc((std::log(1.1) - flat.drift()) / flat.vol / std::sqrt(2)) / 2,
              0.006);
  EXPECT_NEAR(row.price, flat.discount(2) + row.exercise[0].probability * (flat.discount(1) - flat.discount(2)), 1e-12);
}

TEST(Exercise, TrainingPastItsMemoryIsRefused) {
  const auto faults_with = [](const char* underlying) {
    return faults_of(one_asset_job(
        fmt::format("{{type: american, option: put, strike: 100, expiry: 30, underlying: {}}}", underlying)));
  };
  EXPECT_THAT(faults_with("{basket: {A: -1}}"),
              HasSubstr("training_paths: training on 7560 dates would take 22684 MiB, and the limit is 6144 MiB"));
  EXPECT_EQ(faults_with("A"), "");
}

}  // namespace
}  // namespace lockstep::test
