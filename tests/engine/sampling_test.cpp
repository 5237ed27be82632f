// Generators and variance reduction, alone and together: the same price, a smaller error, and an honest one.
#include <boost/math/distributions/students_t.hpp>

#include "rng/twister.hpp"
#include "tests/support/closed_forms.hpp"
#include "tests/support/random_jobs.hpp"

namespace lockstep::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Row trade(std::string_view keys, const Simulation& simulation, std::string_view asset = flat_asset) {
  return rows_of(one_asset_job(fmt::format("{{{}}}", keys), asset), simulation)[0];
}

constexpr const char* call_terms = "type: european, option: call, strike: 100, expiry: 1";

// Two fixings, so that one integral gives its value.
constexpr const char* asian = "type: asian, option: call, strike: 100, expiry: 1, fixings: [0.5, 1]";

double asian_value() {
  const auto given_first = [](double z) {
    const double first = 100 * std::exp(flat.drift() / 2 + flat.vol * std::sqrt(0.5) * z);
    const double forward = first * flat.forward(0.5) / 100;
    const double value = first < 200 ? black(forward, 200 - first, flat.vol * flat.vol / 2) : forward + first - 200;
    return std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi) * value / 2;
  };
  return flat.discount(1) * integrate(given_first, -9, 9);
}

// Of 400 seeds, 380 should be covered, give or take 4.4.
TEST(Sampling, TheIntervalCoversThePriceNineteenTimesInTwenty) {
  const auto sobol = Generator::sobol;
  const std::vector<std::pair<const char*, Simulation>> methods = {
      {"mrg32k3a", {}},
      {"philox", {.generator = Generator::philox}},
      {"mt19937", {.generator = Generator::mt19937}},
      {"mt2203", {.generator = Generator::mt2203}},
      {"sobol", {.generator = sobol}},
      {"antithetic", {.antithetic = true}},
      {"control", {.control_variate = true}},
      {"tolerance", {.paths = 1 << 30, .tolerance = 0.04}},
      {"antithetic, control and tolerance",
       {.paths = 1 << 30, .antithetic = true, .control_variate = true, .tolerance = 0.002}},
      {"sobol and tolerance", {.paths = 1 << 30, .generator = sobol, .tolerance = 0.002}},
      {"sobol, antithetic and control", {.generator = sobol, .antithetic = true, .control_variate = true}}};
  const double value = asian_value();
  for (auto [name, simulation] : methods) {
    int covered = 0;
    simulation.paths = simulation.paths.value_or(16'384);
    for (simulation.seed = 0; *simulation.seed < 400; ++*simulation.seed) {
      const Row row = trade(asian, simulation);
      covered += std::abs(row.price - value) < row.margin() ? 1 : 0;
    }
    fmt::print("{}: {} of 400\n", name, covered);
    EXPECT_NEAR(covered, 380, 14) << name;
  }
}

TEST(Sampling, TheIntervalOfReplicatesIsStudentsWithRoomForSkew) {
  for (const u64 replicates : {2, 3, 4, 5, 16, 1024}) {
    const auto degrees = static_cast<double>(replicates - 1);
    const double room = replicates > 3 ? 1 + std::min(3.9 / degrees, 0.3) : 1;
    const double exact = room * quantile(boost::math::students_t(degrees), 0.975);
    EXPECT_NEAR((Row{.id = "", .std_error = 1, .replicates = replicates}.margin()), exact, 0.0015 * exact);
  }
}

// Of 2,000 seeds, 1,900 should be covered, give or take 10.
TEST(Sampling, SobolsIntervalCoversAEuropean) {
  for (const std::optional<u64> replicates : {std::optional<u64>(), {16}}) {
    int covered = 0;
    for (u64 seed = 0; seed < 2000; ++seed) {
      const Row row =
          trade(call_terms, {.paths = 16'384, .seed = seed, .generator = Generator::sobol, .replicates = replicates});
      covered += std::abs(row.price - flat.vanilla(100, 1)) < row.margin() ? 1 : 0;
    }
    fmt::print("a European with {} replicates: {} of 2000\n", replicates.value_or(64), covered);
    EXPECT_NEAR(covered, 1900, 30);
  }
}

TEST(Sampling, SobolAndTheControlCutTheAsiansErrorTwentyFold) {
  const auto error = [](Simulation simulation) {
    simulation.paths = 1 << 20;
    return price(read_job(source_file("configs/asian.yaml"), simulation)).rows[0].std_error;
  };
  const double plain = error({});
  const double by_sobol = plain / error({.generator = Generator::sobol});
  const double by_control = plain / error({.control_variate = true});
  fmt::print("Sobol: {:.0f} times; control: {:.0f} times\n", by_sobol, by_control);
  EXPECT_GT(by_sobol, 20);
  EXPECT_GT(by_control, 20);
}

TEST(Sampling, APathTakesTheDrawsOfItsAddress) {
  const Engine engine({.device = Device::cpu, .threads = 1});
  const auto drawn = [&](const Simulation& simulation, u64 path) {
    return engine.explain(parse(one_asset_job(fmt::format("{{{}}}", call_terms)), simulation), {}, path)
        .steps.at(0)
        .draws.at(0);
  };
  const auto normal = [](Generator generator, u64 stream, std::size_t position) {
    std::vector<double> normals(position + 1);
    Draws(generator, 0, stream).normals(normals);
    return normals.back();
  };
  EXPECT_EQ(drawn({.generator = Generator::philox}, 64 * 777 + 9), normal(Generator::philox, 777, 9));
  EXPECT_EQ(drawn({.generator = Generator::mt2203}, 256 * (2 * Mt2203::sets + 7) + 5),
            normal(Generator::mt2203, 7, 2 * 256 + 5));
  EXPECT_EQ(drawn({.generator = Generator::sobol, .replicates = 5}, 5 * 1234), normal(Generator::sobol, 0, 1234));
  for (const Generator generator : {Generator::mrg32k3a, Generator::mt19937, Generator::sobol}) {
    EXPECT_EQ(drawn({.generator = generator, .antithetic = true}, 2002), drawn({.generator = generator}, 1001));
    EXPECT_EQ(drawn({.generator = generator, .antithetic = true}, 2003), -drawn({.generator = generator}, 1001));
  }
}

TEST(Sampling, PathsRoundUpToPairsAndReplicates) {
  EXPECT_EQ(trade(call_terms, {.paths = 101, .antithetic = true}).paths, 102);
  EXPECT_EQ(trade(call_terms, {.paths = 101, .generator = Generator::sobol}).paths, 128);
  EXPECT_EQ(trade(call_terms, {.paths = 101, .generator = Generator::sobol, .antithetic = true, .replicates = 7}).paths,
            112);
}

TEST(Tolerance, GivesTheRowOfARunOfThatLength) {
  for (const Generator generator : {Generator::mrg32k3a, Generator::mt19937, Generator::mt2203, Generator::sobol}) {
    const double tolerance = generator == Generator::sobol ? 0.005 : 0.1;
    const std::string keys = fmt::format("{}, quantity: -10", asian);
    const Row stopped = trade(keys, {.generator = generator, .tolerance = tolerance});
    const Row fixed = trade(keys, {.paths = stopped.paths, .generator = generator});
    EXPECT_EQ(std::pair(stopped.price, stopped.std_error), std::pair(fixed.price, fixed.std_error));
    EXPECT_THAT(stopped.std_error, testing::AllOf(testing::Le(tolerance), testing::Gt(tolerance / 4)));
    EXPECT_THAT(stopped.warnings, IsEmpty());
  }
}

TEST(Tolerance, WaitsForRareOutcomesAndWarnsAtTheCap) {
  const double rare = flat.discount(1) * phi(-(std::log(100 / 35.0) + flat.drift()) / flat.vol);
  const Row row = trade("type: digital, option: call, strike: 35, expiry: 1", {.tolerance = 0.01});
  EXPECT_TRUE(is_worth(row, flat.discount(1) - rare, rare / 2));
  EXPECT_THAT(trade(call_terms, {.paths = 100'000, .tolerance = 1e-3}).warnings,
              ElementsAre(HasSubstr("cap of 100000")));
  EXPECT_THAT(trade(call_terms, {.paths = 20'000, .tolerance = 1}).warnings, IsEmpty());
  EXPECT_LT(trade(call_terms, {.tolerance = 1e-3}, "model: {type: black_scholes, vol: 0}").paths, 100'000);
}

TEST(Control, AKnockOutThatCannotHappenIsItsVanilla) {
  const Row row =
      trade("type: barrier, option: call, strike: 100, expiry: 1, knock: out, lower: 1, monitoring: {count: 4}",
            {.paths = 1000, .control_variate = true});
  EXPECT_TRUE(is_worth(row, flat.vanilla(100, 1), 0));
}

TEST(Control, ARareDifferenceFromItIsNeverSilent) {
  const auto with_strike = [](int strike, const Simulation& simulation) {
    return trade(fmt::format("type: european, option: call, strike: {}, expiry: 1", strike), simulation);
  };
  EXPECT_THAT(with_strike(30, {.paths = 10'000, .control_variate = true}).warnings,
              ElementsAre(HasSubstr("rare outcome")));
  EXPECT_THAT(with_strike(220, {.paths = 2000, .control_variate = true}).warnings,
              testing::Contains(HasSubstr("too few")));
  EXPECT_TRUE(is_worth(with_strike(40, {.control_variate = true, .tolerance = 2e-5}), flat.vanilla(40, 1), 2e-5));
  const Row touched =
      trade("type: barrier, option: call, strike: 100, expiry: 1, knock: in, lower: 85, touched: true, monitoring: [1]",
            {.control_variate = true, .tolerance = 0.01});
  EXPECT_TRUE(is_worth(touched, flat.vanilla(100, 1), 1e-12));
  EXPECT_LT(touched.paths, 100'000);
}

TEST(Control, IsNotUsedWhereItsMeanLiesInRarePaths) {
  const Row row = trade("type: european, option: put, strike: 100, expiry: 10",
                        {.paths = 10'000, .control_variate = true}, "model: {type: black_scholes, vol: 150%}");
  EXPECT_TRUE(is_worth(row, Flat{.yield = 0, .vol = 1.5}.vanilla(100, 10, -1), 0.1));
}

TEST(Control, FloatingAsiansAndMertonBarriersHaveTheirOwn) {
  const std::string merton = fmt::format("model: {}", models[4]);
  const std::string seasoned = fmt::format("fixings: {{-0.5: 93}}, {}", flat_asset);
  for (const auto& [keys, asset] :
       {std::pair("type: asian, option: put, strike: floating, expiry: 1, fixings: [-0.5, 0.25, 0.5, 0.75]", seasoned),
        {"type: barrier, option: call, strike: 100, expiry: 1, knock: out, lower: 80, monitoring: {count: 4}",
         merton}}) {
    const Row plain = trade(keys, {.generator = Generator::sobol}, asset);
    const double plain_error = trade(keys, {}, asset).std_error;
    EXPECT_TRUE(
        is_worth(trade(keys, {.control_variate = true}, asset), plain.price, plain_error / 5, 4 * plain.std_error));
  }
}

TEST(Control, TheForwardIsExactEvenWhereDividendsAreCutShort) {
  const std::string asset = fmt::format("dividends: {{1: 90}}, {}", flat_asset);
  EXPECT_TRUE(is_worth(trade("type: european, option: call, strike: 0, expiry: 2", {.control_variate = true}, asset),
                       flat.vanilla(90, 1) * std::exp(-flat.yield), 0.01));
}

TEST(Control, WithoutAnExactMeanThereIsAWarning) {
  const std::string asset = fmt::format("quanto: {{rate: 0, fx_vol: 10%, correlation: 0.5}}, model: {}", models[2]);
  const Row row = trade(call_terms, {.paths = 1000, .control_variate = true}, asset);
  EXPECT_THAT(row.warnings, ElementsAre(HasSubstr("without a control")));
  EXPECT_EQ(row.price, trade(call_terms, {.paths = 1000}, asset).price);
}

TEST(Control, TheGeometricBasketFollowsCurvesQuantoAndFixings) {
  const std::string job = R"(
market:
  rate: {0.5: 2%, 1: 4%}
  correlation: 0.7
  assets:
    A: {spot: 100, fixings: {-0.25: 90}, model: {type: black_scholes, vol: {0.3: 10%, 1: 30%}}}
    B: {spot: 50, fixings: {-0.25: 55}, quanto: {rate: 0, fx_vol: 20%, correlation: 0.5}, model: {type: black_scholes, vol: {0.6: 35%, 1: 28%}}}
instruments:
  - {type: asian, underlying: {basket: {A: 0.6, B: 0.8}}, option: put, strike: 101, expiry: 1, fixings: [-0.25, 0, 0.5, 1]}
  - {type: european, underlying: {basket: {A: 0.5, B: 0.5}}, initial: {A: 90, B: 55}, option: call, strike: 1, expiry: 1, quantity: 100}
)";
  const auto plain = rows_of(job, {.paths = 1 << 18});
  const auto exact = rows_of(job, {.generator = Generator::sobol});
  const auto controlled = rows_of(job, {.paths = 1 << 18, .control_variate = true});
  for (std::size_t i = 0; i < 2; ++i)
    EXPECT_TRUE(is_worth(controlled[i], exact[i].price, plain[i].std_error / 8, 4 * exact[i].std_error));
}

TEST(Property, EveryCombinationGivesThePlainPriceAloneAndInABook) {
  const Engine engine({.device = Device::cpu, .threads = 1});
  for (unsigned seed = 0; seed < 40; ++seed) {
    RandomJob job(seed);
    std::vector<std::string> trades;
    for (const char* terms :
         {"type: european, option: put, strike: 105", "type: asian, option: call, strike: 95, fixings: [-0.5, 0.3, 1]",
          "type: barrier, option: call, strike: 95, knock: out, lower: 80, monitoring: {count: 3}",
          "type: lookback, option: put, strike: floating, monitoring: {count: 3}",
          "type: cliquet, resets: {count: 2}, notional: 1, local_floor: 0"}) {
      trades.push_back(fmt::format("{}, underlying: {}, expiry: 1", terms, job.underlying()));
    }
    const Simulation keys = {.paths = 8000,
                             .generator = static_cast<Generator>(seed % 5),
                             .antithetic = seed % 2 == 0,
                             .control_variate = seed % 8 < 6};
    const auto plain = rows_of(job.text(trades), {.paths = 40'000, .seed = 99});
    const auto book = rows_of(job.text(trades), keys);
    for (std::size_t i = 0; i < trades.size(); ++i) {
      EXPECT_TRUE(is_worth(book[i], plain[i].price, 3.5 * plain[i].std_error, 4 * plain[i].std_error)) << seed;
      EXPECT_EQ(rows_of(job.text({trades[i]}), keys)[0].price, book[i].price) << seed << ' ' << i;
    }
    Simulation few = keys;
    few.paths = 32;
    few.replicates = 16;
    const Job small = parse(job.text({trades[seed % trades.size()]}), few);
    double sum = 0;
    for (u64 path = 0; path < 32; ++path) {
      const Explanation explanation = engine.explain(small, {}, path);
      sum += explanation.value + explanation.control_adjustment.value_or(0);
    }
    EXPECT_NEAR(sum / 32, price(small).rows[0].price, 1e-11) << seed;
  }
}

}  // namespace
}  // namespace lockstep::test
