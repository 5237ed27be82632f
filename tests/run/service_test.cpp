// An engine inside a long-running program: many callers, flat memory, cancellation, limits and failures.
#include <malloc.h>

#include <future>

#include "tests/support/known_jobs.hpp"
#include "tests/support/processors.hpp"

namespace lockstep::test {
namespace {

using testing::HasSubstr;

constexpr const char* call = "{type: european, option: call, strike: 100, expiry: 1}";

Job endless_job() { return parse(one_asset_job(call), {.paths = u64{1} << 40}); }

void expect_concurrent_callers(Device device) {
  Engine engine({.device = device, .threads = 4});
  const std::vector<KnownJob> jobs = known_jobs();
  std::atomic<bool> stop = false;
  auto background = std::async(std::launch::async, [&] {
    while (!stop) {
      std::atomic<bool> cancel = false;
      EXPECT_THROW(engine.price(endless_job(), {[&](double) { cancel = true; }, &cancel}), Cancelled);
    }
  });
  std::vector<std::future<void>> callers(8);
  for (std::size_t caller = 0; caller < callers.size(); ++caller) {
    callers[caller] = std::async(std::launch::async, [&, caller] {
      for (std::size_t i = caller / 2; i < jobs.size(); i += 4) {
        EXPECT_EQ(engine.price(jobs[i].job).digest, jobs[i].digest) << jobs[i].name;
        EXPECT_EQ(engine.explain(parse(one_asset_job(call)), {}, i).steps.size(), 1);
      }
    });
  }
  for (const std::future<void>& caller : callers) caller.wait();
  stop = true;
  for (std::future<void>& caller : callers) caller.get();
  background.get();
}

TEST(Service, EightCallersShareAnEngine) { expect_concurrent_callers(Device::cpu); }

TEST(Service, AShortCallDoesNotWaitForALongOne) {
  Engine engine({.device = Device::cpu, .threads = 2});
  std::atomic<bool> cancel = false;
  const Job small = parse(one_asset_job(call));
  const auto meanwhile = [&](double) {
    EXPECT_EQ(std::async(std::launch::async, [&] { return engine.price(small); }).get().digest, price(small).digest);
    cancel = true;
  };
  EXPECT_THROW(engine.price(endless_job(), {meanwhile, &cancel}), Cancelled);
}

TEST(Service, WhatTheProgressCallbackThrowsEndsTheCall) {
  Engine engine({.device = Device::all, .threads = 3});
  EXPECT_THROW(engine.price(endless_job(), {[](double) { throw std::domain_error("stop"); }}), std::domain_error);
  EXPECT_EQ(engine.price(parse(one_asset_job(call))).rows[0].status, Status::ok);
}

void expect_flat_memory(Device device) {
  Engine engine({.device = device});
  const auto calls = [&](u64 count) {
    for (u64 i = 0; i < count; ++i) {
      const std::string asian =
          fmt::format("{{type: asian, option: put, strike: {}, expiry: 1, fixings: [0.5, 1]}}", i);
      const Job job = parse(one_asset_job(asian), {.paths = 1000, .seed = i, .generator = Generator(i % 5)});
      EXPECT_EQ(engine.price(job).rows.at(0).status, Status::ok);
    }
    return ::mallinfo2().uordblks + ::mallinfo2().hblkhd;
  };
  const std::size_t warm = calls(500);
  EXPECT_LE(calls(10'000), warm + 50'000);
}

TEST(Service, MemoryIsFlatOverTenThousandCalls) { expect_flat_memory(Device::cpu); }

TEST(Service, ManyPathsAreThoseThatExplainGives) {
  for (const Generator generator : {Generator::mrg32k3a, Generator::mt19937, Generator::sobol}) {
    const Job job = parse(one_asset_job("{type: asian, option: put, strike: 100, expiry: 1, fixings: {count: 3}}"),
                          {.paths = 6400, .generator = generator, .antithetic = true});
    const Engine engine({.device = Device::cpu});
    const Paths paths = engine.paths(job, {}, 5, 6395);
    for (const u64 path : {5, 6, 700, 6399}) {
      const Explanation one = engine.explain(job, {}, path);
      EXPECT_EQ(paths.values[path - 5], one.value);
      EXPECT_EQ(paths.prices[(path - 5) * 3 + 1], one.steps[1].prices[0]);
      EXPECT_EQ(paths.draws[(path - 5) * 3 + 2], one.steps[2].draws[0]);
    }
    EXPECT_THROW(engine.paths(job, {}, 5, 6396), JobError);
  }
}

using GpuService = Gpu;

TEST_F(GpuService, EightCallersShareAnEngine) {
  for (const Device device : {Device::cuda, Device::all}) expect_concurrent_callers(device);
}

TEST_F(GpuService, MemoryIsFlatOverTenThousandCalls) { expect_flat_memory(Device::cuda); }

TEST_F(GpuService, AllDevicesGiveTheStoredDigests) {
  for (const bool long_runs : {false, true}) expect_known_digests({.device = Device::all}, known_jobs(long_runs));
}

TEST_F(GpuService, KeepsWithinItsMemoryLimit) {
  for (const bool long_runs : {false, true}) {
    expect_known_digests({.device = Device::cuda, .gpu_memory_bytes = 64 << 20}, known_jobs(long_runs));
  }
}

// A trade's bumps are a convoy whose paths are parked between segments. Each limit cuts the convoys at other places.
TEST_F(GpuService, GivesTheSameBitsWhereverItsMemoryLimitCutsAConvoy) {
  std::string barriers;
  for (int expiry = 1; expiry <= 8; ++expiry) {
    barriers += fmt::format(
        "{{type: barrier, option: call, strike: 100, expiry: {}, knock: out, lower: 80, monitoring: {{count: 4000}}}},",
        expiry);
  }
  const Job job = parse(one_asset_job(barriers) + "\ngreeks: [delta, gamma]", {.paths = 512});
  const std::string expected = price(job).digest;
  for (u64 mebibytes = 2; mebibytes <= 8; ++mebibytes)
    EXPECT_EQ(Engine({.device = Device::cuda, .gpu_memory_bytes = mebibytes << 20}).price(job).digest, expected);
}

// Its launches are told to stop midway, which must leave nothing behind for the next call.
TEST_F(GpuService, GivesTheSameBitsAfterEachKindOfLaunchIsStopped) {
  Engine engine({.device = Device::cuda});
  const std::string asian = one_asset_job("{type: asian, option: put, strike: 100, expiry: 1, fixings: {count: 2e4}}");
  for (const Generator generator : {Generator::mrg32k3a, Generator::mt19937, Generator::mt2203, Generator::sobol}) {
    const Job small = parse(asian + "\ngreeks: inputs", {.paths = 512, .generator = generator});
    const std::string expected = price(small).digest;
    EXPECT_EQ(engine.price(small).digest, expected);
    for (const double share : {0.0, 0.4}) {  // in the price, and in the sweep
      std::atomic<bool> cancel = false;
      const Job large = parse(asian + "\ngreeks: inputs", {.paths = 1 << 21, .generator = generator});
      EXPECT_THROW(engine.price(large, {[&](double done) { cancel = done >= share; }, &cancel}), Cancelled);
      EXPECT_EQ(engine.price(small).digest, expected);
    }
  }
}

TEST_F(GpuService, FailsOnlyTheTradeThatIsPastTheLimit) {
  constexpr const char* asian = "{type: asian, option: put, strike: 100, expiry: 1, fixings: {count: 1e5}}";
  const Job large = parse(one_asset_job(asian), {.paths = 200'000});
  const Job small = parse(one_asset_job(call), {.paths = 200'000});
  Engine engine({.device = Device::cuda, .gpu_memory_bytes = 1 << 20});
  const Results both = engine.price(parse(one_asset_job(fmt::format("{}, {}", asian, call)), {.paths = 200'000}));
  EXPECT_EQ(both.rows[0].status, Status::error);
  EXPECT_THAT(both.run.gpu_failure, HasSubstr("limit is 1 MiB"));
  EXPECT_EQ(both.rows[1].price, price(small).rows[0].price);

  const Results taken_over = Engine({.gpu_memory_bytes = 1 << 20}).price(large);
  EXPECT_THAT(taken_over.run.gpu_failure, HasSubstr("limit is 1 MiB"));
  EXPECT_EQ(taken_over.digest, Engine({.device = Device::cuda}).price(large).digest);
}

}  // namespace
}  // namespace lockstep::test
