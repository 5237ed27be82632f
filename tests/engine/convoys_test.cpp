// Which batches a GPU thread may walk as one.
#include "engine/cuda/convoys.hpp"

#include "tests/support/known_jobs.hpp"

namespace lockstep::test {
namespace {

// Of an Asian call on each of these markets' assets A and B, with up to six members in a convoy. A size is negative if
// its members move an asset for themselves.
std::vector<int> convoy_sizes(const std::vector<std::array<std::string, 2>>& markets, u64 last_seed = 1) {
  std::vector<Job> jobs;
  std::vector<Batch> batches;
  for (const auto& assets : markets) {
    jobs.push_back(parse(fmt::format("market: {{rate: 3%, correlation: 0.5, assets: {{A: {{{}}}, B: {{{}}}}}}}\n"
                                     "instruments: [{{type: asian, underlying: {{worst_of: [A, B]}}, option: call, "
                                     "strike: 100, expiry: 1, fixings: {{count: 4}}}}]",
                                     assets[0], assets[1]),
                         {.seed = &assets == &markets.back() ? last_seed : 1}));
    batches.push_back(plans_of(jobs.back()).front().batch());
  }
  std::vector<Work> work(batches.size());
  std::vector<const Work*> items(batches.size());
  for (std::size_t i = 0; i < batches.size(); ++i) items[i] = &(work[i] = {&batches[i], 0, 1, nullptr, nullptr});
  std::vector<int> sizes;
  for (const Convoy& convoy : convoys_of(items, 6))
    sizes.push_back(static_cast<int>(convoy.members.size()) * (convoy.varied ? -1 : 1));
  return sizes;
}

std::string black_scholes(double spot, const char* vol = "20%", const char* more = "") {
  return fmt::format("spot: {}, {}model: {{type: black_scholes, vol: {}}}", spot, more, vol);
}

using testing::ElementsAre;

TEST(Convoys, SpotsAloneShareTheWholeWalk) {
  std::vector<std::array<std::string, 2>> markets = {{black_scholes(100, "21%"), black_scholes(100, "21%")}};
  for (int spot = 97; spot < 104; ++spot) markets.push_back({black_scholes(spot), black_scholes(200 - spot)});
  EXPECT_THAT(convoy_sizes(markets), ElementsAre(6, 1, 1));
}

TEST(Convoys, OneAssetMayMoveDifferently) {
  const auto paying = [](double spot) { return black_scholes(spot, "20%", "dividends: {0.5: 2}, "); };
  std::vector<std::array<std::string, 2>> markets;
  for (const double spot : {98, 99, 101, 102}) markets.push_back({paying(spot), paying(100)});
  for (const double spot : {99, 101, 102}) markets.push_back({paying(100), paying(spot)});
  EXPECT_THAT(convoy_sizes(markets), ElementsAre(-4, -3));
}

TEST(Convoys, OtherDrawsOrTwoOtherAssetsKeepThemApart) {
  const std::string plain = black_scholes(100), wilder = black_scholes(100, "21%");
  EXPECT_THAT(convoy_sizes({{plain, plain}, {wilder, wilder}}), ElementsAre(1, 1));
  EXPECT_THAT(convoy_sizes({{plain, plain}, {black_scholes(99), plain}}), ElementsAre(2));
  EXPECT_THAT(convoy_sizes({{plain, plain}, {black_scholes(99), plain}}, 2), ElementsAre(1, 1));
}

}  // namespace
}  // namespace lockstep::test
