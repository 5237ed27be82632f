// The engine's promises: a path has an address, a row stands alone, and its error is honest.
#include <thread>

#include "rng/path_layout.hpp"
#include "tests/support/closed_forms.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/processors.hpp"

namespace lockstep::test {
namespace {

using testing::HasSubstr;

constexpr const char* call = "{type: european, option: call, strike: 100, expiry: 1}";

double normal_at(Generator generator, u64 stream, u64 position) {
  std::array<double, 2> pair{};
  Draws(generator, 11, stream, position / 2 * 2).normals(pair);
  return pair.at(position % 2);
}

TEST(Engine, APathTakesTheDrawsOfItsAddress) {
  constexpr u64 paths = 300;
  for (const Generator generator : {Generator::mrg32k3a, Generator::mt19937}) {
    for (const u64 steps : {1, 3, 33}) {
      std::vector<double> stream(2 * twister_tile * steps);
      Draws(generator, 11).normals(stream);
      double sum = 0;
      for (u64 p = 0, shared = paths_per_stream(steps); p < paths; ++p) {
        double log_return = 0;
        for (u64 j = 0; j < steps; ++j) {
          const double z = generator == Generator::mt19937 ? stream[(p / 256 * steps + j) * 256 + p % 256]
                                                           : normal_at(generator, p / shared, p % shared * steps + j);
          const double dt = 1 / static_cast<double>(steps);
          log_return += flat.drift() * dt + flat.vol * std::sqrt(dt) * z;
          sum += flat.spot * std::exp(log_return) * dt;
        }
      }
      const std::string asian =
          fmt::format("{{type: asian, option: call, strike: 0, expiry: 1, fixings: {{count: {}}}}}", steps);
      EXPECT_NEAR(rows_of(one_asset_job(asian), {.paths = paths, .seed = 11, .generator = generator})[0].price,
                  flat.discount(1) * sum / paths, 1e-11);
    }
  }
}

// Of 400 seeds, 380 should be covered, give or take 4.4; the spread of the scores is 1, give or take 0.035.
TEST(Engine, TheErrorIsHonestOverManySeeds) {
  for (const Generator generator : {Generator::mrg32k3a, Generator::mt19937}) {
    int covered = 0;
    double squares = 0;
    for (u64 seed = 0; seed < 400; ++seed) {
      const Row row = rows_of(one_asset_job(call), {.paths = 20'000, .seed = seed, .generator = generator})[0];
      const double score = (row.price - Flat().vanilla(100, 1)) / row.std_error;
      covered += std::abs(score) < 1.96 ? 1 : 0;
      squares += score * score;
    }
    EXPECT_NEAR(covered, 380, 13);
    EXPECT_NEAR(std::sqrt(squares / 400), 1, 0.11);
  }
}

TEST(Engine, AConstantPayoffHasNoError) {
  const Row row = rows_of(one_asset_job(call, "model: {type: black_scholes, vol: 0}"), {.paths = 1001})[0];
  EXPECT_NEAR(row.price, 100 - 100 * std::exp(-0.05), 1e-12);
  EXPECT_EQ(row.std_error, 0);
  EXPECT_THAT(row.warnings, testing::IsEmpty());
}

TEST(Engine, TheErrorSurvivesCancellation) {
  const auto error = [](const char* vol) {
    return rows_of(one_asset_job(call, fmt::format("model: {{type: black_scholes, vol: {}}}", vol)), {.paths = 4096})[0]
        .std_error;
  };
  EXPECT_NEAR(error("1e-10") / error("1e-4"), 1e-6, 1e-9);
}

TEST(Engine, WarnsWhenFewPathsPay) {
  EXPECT_THAT(rows_of(one_asset_job("{type: european, option: call, strike: 900, expiry: 1}"))[0].warnings,
              testing::ElementsAre(HasSubstr("0 of 1048576 paths paid")));
}

TEST(Engine, ATypedJobEqualsItsText) {
  JobSpec spec;
  spec.market.rate = 0.05;
  spec.market.assets["A"] = {.spot = 100, .dividend_yield = 0.02, .model = BlackScholes{0.25}};
  spec.instruments = {{.terms = European{.option = Option::call, .strike = 100, .expiry = 1.0}}};
  EXPECT_EQ(price(Job(spec)).digest, price(parse(one_asset_job(call))).digest);

  spec.instruments.push_back({.terms = European{.expiry = 1.0}});
  const std::vector<Row> rows = price(Job(spec)).rows;
  EXPECT_EQ(rows[0].status, Status::ok);
  EXPECT_EQ(rows[1].faults.at(0).place, "instruments[1].strike");
  spec.market.rate = unset;
  EXPECT_THROW(Job{spec}, JobError);
}

void expect_progress_and_cancellation(Device device) {
  Engine engine({.device = device});
  std::atomic<bool> cancel = false;
  double share = 0;
  const auto progress = [&](double done) { cancel = (share = done) > 0; };
  EXPECT_THROW(engine.price(parse(one_asset_job(call), {.paths = u64{1} << 40}), {progress, &cancel}), Cancelled);
  EXPECT_TRUE(share > 0 && share < 1);
  const Job small = parse(one_asset_job(call));
  EXPECT_EQ(engine.price(small).digest, price(small).digest);
}

TEST(Engine, ReportsProgressAndWorksOnAfterACancel) { expect_progress_and_cancellation(Device::cpu); }

using GpuEngine = Gpu;

TEST_F(GpuEngine, ReportsProgressAndWorksOnAfterACancel) { expect_progress_and_cancellation(Device::cuda); }

TEST_F(GpuEngine, FailsAnUndefinedRowAsTheCpuDoes) {
  const Job job = parse(
      one_asset_job(fmt::format("{}, {{type: digital, option: call, strike: 100, expiry: 1, cash: 1e200}}", call)));
  const Results results = Engine({.device = Device::cuda}).price(job);
  EXPECT_EQ(results.rows[1].status, Status::error);
  EXPECT_EQ(to_csv(results), to_csv(price(job)));
}

}  // namespace
}  // namespace lockstep::test
