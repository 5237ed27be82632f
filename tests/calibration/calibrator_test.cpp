// A fit is made once, for as long as its quotes stand.
#include "engine/calibration/calibrator.hpp"

#include <gtest/gtest.h>

#include "lockstep/errors.hpp"

namespace lockstep::test {
namespace {

VolQuotes two_quotes(double vol) { return {{{1, {{-0.1, vol, 5e-4, 1}, {0.1, 0.2, 5e-4, 1}}}}, {}}; }

TEST(Calibrator, ReusesAFitUntilAQuoteMoves) {
  FitCache cache;
  const auto fit = [&](double vol) { return Calibrator(cache, {}, {}).local_vol(two_quotes(vol), {}).fit; };
  const auto first = fit(0.24);
  EXPECT_NE(fit(0.2400001), first);
  EXPECT_EQ(fit(0.24), first);
}

TEST(Calibrator, RunsParticlesAgainOnlyToGoFurther) {
  FitCache cache;
  int runs = 0;
  const auto run = [&](const ParticleTask& task, Progress&) {
    ++runs;
    return std::vector<double>(task.steps.size() * hat_numbers);
  };
  for (const auto& [identity, steps, runs_by_then] :
       {std::tuple("a", 5, 1), {"a", 3, 1}, {"b", 3, 2}, {"a", 6, 3}, {"a", 5, 3}}) {
    Calibrator(cache, run, {})
        .particle_means({.identity = identity, .pairs = particle_tile, .steps = std::vector<ParticleStep>(steps)});
    EXPECT_EQ(runs, runs_by_then);
  }
}

TEST(Calibrator, StopsWhenCancelled) {
  FitCache cache;
  const std::atomic<bool> cancel = true;
  EXPECT_THROW(Calibrator(cache, {}, {.cancel = &cancel}).local_vol(two_quotes(0.24), {}), Cancelled);
}

TEST(FitCache, DropsWhatHasGoneUnusedForLongest) {
  FitCache cache;
  const auto keep = [&](unsigned char key) { cache.keep({key}, std::make_shared<int>(key), limits::fit_bytes / 2); };
  keep(1);
  keep(2);
  EXPECT_TRUE(cache.find<int>({1}));
  keep(3);
  EXPECT_TRUE(cache.find<int>({1}));
  EXPECT_FALSE(cache.find<int>({2}));
}

}  // namespace
}  // namespace lockstep::test
