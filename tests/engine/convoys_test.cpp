// Which batches a GPU thread may walk as one.
#include "engine/cuda/convoys.hpp"

#include "tests/support/known_jobs.hpp"

namespace lockstep::test {
namespace {

// Of one Asian call on each of these assets, with up to three members in a convoy.
std::vector<std::size_t> convoy_sizes(const std::vector<std::string>& assets, u64 last_seed = 1) {
  std::vector<Job> jobs;
  std::vector<Batch> batches;
  for (const std::string& asset : assets) {
    jobs.push_back(
        parse(fmt::format("market: {{rate: 3%, assets: {{A: {{{}}}}}}}\n"
                          "instruments: [{{type: asian, option: call, strike: 100, expiry: 1, fixings: {{count: 4}}}}]",
                          asset),
              {.seed = &asset == &assets.back() ? last_seed : 1}));
    batches.push_back(plans_of(jobs.back()).front().batch());
  }
  std::vector<Work> work(batches.size());
  std::vector<const Work*> items(batches.size());
  for (std::size_t i = 0; i < batches.size(); ++i) items[i] = &(work[i] = {&batches[i], 0, 1, nullptr, nullptr});
  std::vector<std::size_t> sizes;
  for (const Convoy& convoy : convoys_of(items, 3)) sizes.push_back(convoy.members.size());
  return sizes;
}

std::string black_scholes(double spot, const char* vol = "20%", const char* more = "") {
  return fmt::format("spot: {}, {}model: {{type: black_scholes, vol: {}}}", spot, more, vol);
}

using testing::ElementsAre;

TEST(Convoys, SpotsAloneMayDiffer) {
  EXPECT_THAT(convoy_sizes({black_scholes(100, "21%"), black_scholes(99), black_scholes(100), black_scholes(101),
                            black_scholes(102)}),
              ElementsAre(3, 1, 1));
}

TEST(Convoys, WhateverMovesAPathKeepsThemApart) {
  const char* cash = "dividends: {0.5: 2}, ";
  EXPECT_THAT(convoy_sizes({black_scholes(99, "20%", cash), black_scholes(100, "20%", cash)}), ElementsAre(1, 1));
  EXPECT_THAT(convoy_sizes({black_scholes(99), black_scholes(100)}, 2), ElementsAre(1, 1));
  const auto heston = [](double v0) {
    return fmt::format("spot: 100, model: {{type: heston, v0: {}, kappa: 1, theta: 0.04, sigma: 0.3, rho: 0}}", v0);
  };
  EXPECT_THAT(convoy_sizes({heston(0.04), heston(0.05), heston(0.04)}), ElementsAre(2, 1));
}

}  // namespace
}  // namespace lockstep::test
