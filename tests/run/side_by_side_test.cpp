// What the host does only beside a GPU: planning waves ahead, and training several rules at once.
#include "tests/support/jobs.hpp"
#include "tests/support/processors.hpp"

namespace lockstep::test {
namespace {

// Two kinds of basis, and eight rules for each trade.
Job rainbows() {
  return parse(R"(
market:
  rate: 5%
  correlation: 0.3
  assets:
    A: &a {spot: 100, dividend_yield: 10%, model: {type: black_scholes, vol: 20%}}
    B: *a
    C: *a
instruments:
  - {type: bermudan, option: call, strike: 100, expiry: 3, exercise: {count: 9}, underlying: {best_of: [A, B]}}
  - {type: bermudan, option: call, strike: 95, expiry: 2, exercise: {count: 20}, underlying: {best_of: [A, B, C]}}
simulation: {paths: 8192, training_paths: 16384}
greeks: [delta]
)");
}

using GpuSideBySide = Gpu;

TEST_F(GpuSideBySide, WavesGiveTheCpusBitsWhereverAnEarlierCallWasCancelled) {
  const Job job = many_stocks();
  const std::string expected = price(job).digest;
  Engine engine({.device = Device::cuda});
  for (const int milliseconds : {10, 30, 60, 100}) {
    EXPECT_EQ(engine.price(job).digest, expected);
    std::atomic<bool> cancel = false;
    const std::jthread timer([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
      cancel = true;
    });
    const auto price_until_cancelled = [&] {
      while (true) engine.price(job, {.cancel = &cancel});
    };
    EXPECT_THROW(price_until_cancelled(), Cancelled);
  }
  EXPECT_EQ(engine.price(job).digest, expected);
}

// The larger training takes 13 MiB, so within the limit they go one at a time.
TEST_F(GpuSideBySide, RulesAreThoseOfTheCpuWhetherOrNotTheyFitTogether) {
  const Job job = rainbows();
  const Results expected = price(job);
  ASSERT_EQ(expected.rows.at(1).greeks.size(), 3);
  EXPECT_EQ(Engine({.device = Device::cuda, .threads = 8}).price(job).digest, expected.digest);
  const Results limited = Engine({.device = Device::cuda, .threads = 8, .gpu_memory_bytes = 20 << 20}).price(job);
  EXPECT_EQ(limited.digest, expected.digest);
  EXPECT_EQ(limited.run.gpu_failure, "");
}

}  // namespace
}  // namespace lockstep::test
