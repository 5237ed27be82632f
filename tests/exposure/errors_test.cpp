// A netting set's errors against the spread of its figures over seeds, and its fits' against the truth.
#include "tests/support/netting.hpp"

namespace lockstep::test {
namespace {

using testing::AllOf, testing::Each, testing::Gt, testing::HasSubstr, testing::Lt;

// For the CVA, EEPE, the first Greek, the last share and a PFE, the spread over seeds divided by the error.
std::vector<double> spreads_in_errors(const std::string& job, Simulation keys) {
  constexpr int seeds = 60;
  std::array<double, 5> sums{}, squares{}, errors{};
  for (keys.seed = 1; *keys.seed <= seeds; ++*keys.seed) {
    const Exposure set = set_of(job, keys);
    const std::array figures = {set.cva, set.eepe, Figure{set.greeks[0].value, set.greeks[0].std_error},
                                set.trades.back().cva, set.profile[1].pfe[0]};
    for (std::size_t i = 0; i < figures.size(); ++i) {
      sums.at(i) += figures.at(i).value / seeds;
      squares.at(i) += figures.at(i).value * figures.at(i).value / seeds;
      errors.at(i) += figures.at(i).std_error * figures.at(i).std_error / seeds;
    }
  }
  std::vector<double> ratios(sums.size());
  for (std::size_t i = 0; i < sums.size(); ++i)
    ratios[i] = std::sqrt((squares.at(i) - sums.at(i) * sums.at(i)) / errors.at(i));
  return ratios;
}

TEST(ExposureErrors, MatchTheSpreadOverSeeds) {
  const std::string job =
      one_asset_job(fmt::format(
          "{}, {{type: european, option: put, strike: 110, expiry: 1, quantity: -2, netting_set: S}}", netted_call)) +
      exposure_keys("{count: 4, end: 2}", ", greeks: [delta]");
  for (const Simulation& keys : {Simulation{.paths = 8192}, Simulation{.paths = 8192, .antithetic = true},
                                 Simulation{.paths = 8192, .generator = Generator::sobol}}) {
    std::vector<double> ratios = spreads_in_errors(job, keys);
    EXPECT_THAT(ratios, Each(Lt(1.3)));
    if (keys.generator) ratios.pop_back();  // a quantile's takes the paths to be independent
    EXPECT_THAT(ratios, Each(Gt(0.7)));
  }
}

// So few training paths leave several times the noise of the paths themselves.
TEST(ExposureErrors, CountTheNoiseOfTraining) {
  const std::string asian = "{type: asian, option: call, strike: 100, expiry: 1, fixings: {count: 4}, netting_set: S}";
  for (const char* collateral : {"", ", collateral: {threshold: 10, margin_period: 14D}"}) {
    const std::string job = one_asset_job(asian) + exposure_keys("[0.1, 0.4]", ", greeks: [delta]", collateral);
    EXPECT_THAT(spreads_in_errors(job, {.paths = 32'768, .training_paths = 2048}), Each(AllOf(Gt(0.6), Lt(1.4))))
        << collateral;
  }
}

TEST(ExposureErrors, AFitsErrorIsAboutItsDistanceFromTheTruth) {
  const std::string trades = fmt::format(
      "{}, {{type: script, events: [{{at: 2, do: 'pay max(spot() - 100, 0)'}}], quantity: -1, netting_set: S}}",
      netted_call);
  for (const std::uint64_t paths : {4096, 131'072}) {
    const Exposure set = set_of(one_asset_job(trades) + exposure_keys("[1]", "", idle_collateral),
                                {.paths = 65'536, .training_paths = paths});
    const double mean_miss = set.profile[0].ee.value + set.profile[0].ene.value;
    EXPECT_GT(set.trades[1].fit.value().error, 0.5 * mean_miss);
    EXPECT_LT(set.trades[1].fit.value().error, 6 * mean_miss);
    EXPECT_THAT(set.warnings, testing::Contains(HasSubstr("the noise of its regressions")));
  }
}

}  // namespace
}  // namespace lockstep::test
