// What fails a netting set or a job, what a set leaves alone, and how its quantiles are counted.
#include <random>

#include "engine/checkpoint/checkpoint.hpp"
#include "engine/plan/quantile_counts.hpp"
#include "tests/support/netting.hpp"

namespace lockstep::test {
namespace {

using testing::HasSubstr;

constexpr const char* two_sets =
    "\nexposure: {times: [0.5, 1], netting_sets: {S: &keys {counterparty: {hazard: 2%, recovery: 40%}}, T: *keys}}";
constexpr const char* put_in_t = "{type: american, option: put, strike: 100, expiry: 1, netting_set: T}";

TEST(NettingSets, ExposureMovesNoRow) {
  const std::string job =
      one_asset_job(
          fmt::format("{}, {{type: asian, option: call, strike: 90, expiry: 1, fixings: {{count: 3}}, netting_set: S}}",
                      put_in_t)) +
      "\ngreeks: [delta]\nscenarios: [{name: down, spot: -10%}]";
  const Results with = price(parse(job + two_sets, {.paths = 2000}));
  EXPECT_EQ(to_csv(with), to_csv(price(parse(job, {.paths = 2000}))));
  EXPECT_EQ(with.netting_sets[1].value.value, with.rows[0].price);
}

TEST(NettingSets, APairThatOnlyConvertsHasItsTableWhateverElseIsInTheBook) {
  const auto set_beside = [](const char* other) {
    return set_of(fmt::format(R"(market:
  currency: USD
  rate: 4%
  currencies: {{EUR: {{rate: 2%}}}}
  assets:
    EURUSD: {{pair: [EUR, USD], spot: 1.1, model: {{type: local_vol, surface: {{expiries: [0.25, 1], strikes: [0.8, 1.1, 1.4],
                                                  vols: [[12%, 10%, 11%], [22%, 20%, 21%]]}}}}}}
instruments: [{{type: swap, netting_set: S, legs: [{{notional: 100, rate: 3%, currency: EUR, periods: [1]}}]}}{}])",
                              other) +
                      exposure_keys("[1]", ", greeks: [delta]"),
                  {.paths = 4096});
  };
  const Exposure alone = set_beside("");
  EXPECT_TRUE(is_near(alone.profile[0].discounted_ee, alone.value.value, 0.02));
  EXPECT_EQ(to_json(set_beside(", {type: european, option: call, strike: 1.1, expiry: 0.1}")), to_json(alone));
  EXPECT_EQ(to_json(set_beside(", {type: european, option: call, strike: 1.1, expiry: 2}")), to_json(alone));
}

TEST(NettingSets, AFailedTradeFailsOnlyItsSet) {
  const Exposure alone = price(parse(one_asset_job(put_in_t) + two_sets, {.paths = 2000})).netting_sets[1];
  for (const auto& [trade, cause] :
       {std::pair("type: european, option: call, strike: -1, expiry: 1", "its trade \"bad\" has failed"),
        std::pair("type: script, events: [{at: 1, do: pay log(spot() - 100)}]", "its trade \"bad\" has failed"),
        std::pair("type: script, simulation: {paths: 2}, events: [{at: 1, do: pay log(spot() - 50)}]",
                  "it has no value on some")}) {
    const std::string job =
        one_asset_job(fmt::format("{}, {{id: bad, {}, netting_set: S}}", put_in_t, trade)) + two_sets;
    const Results results = price(parse(job + "\nsimulation: {paths: 2000}"));
    EXPECT_EQ(results.netting_sets[0].status, Status::error);
    EXPECT_THAT(message(results.netting_sets[0].faults), HasSubstr(cause));
    EXPECT_EQ(to_json(results.netting_sets[1]), to_json(alone));
  }
}

TEST(NettingSets, ASetThatLacksACorrelationOrIsTooLargeFailsBeforeTheRun) {
  const std::string calls =
      R"(market: {rate: 0, assets: {A: &a {spot: 100, model: {type: black_scholes, vol: 20%}}, B: *a}}
instruments: [&call {type: european, option: call, strike: 100, expiry: 1, underlying: A, netting_set: S}, {<<: *call, underlying: B}])";
  EXPECT_THAT(faults_of(calls + two_sets), HasSubstr("netting_sets.S: market.correlation has no entry for A and B"));
  std::string asians = "&a {type: asian, option: call, strike: 100, expiry: 9, fixings: {count: 2}, netting_set: S}";
  for (int i = 0; i < 600; ++i) asians += ", *a";
  EXPECT_THAT(faults_of(one_asset_job(asians) + exposure_keys("{count: 2000, end: 9}")),
              HasSubstr("the limit is 4096 MiB"));
}

TEST(NettingSets, WhatMayUnderstateASetGetsAWarning) {
  const std::string forward = "{type: forward, strike: 100, expiry: 1, netting_set: S}";
  const auto warnings_of = [](const std::string& trades, const std::string& keys) {
    return set_of(one_asset_job(trades) + keys, {.paths = 1024}).warnings;
  };
  const auto only = [](const char* text) { return testing::ElementsAre(HasSubstr(text)); };
  EXPECT_THAT(warnings_of(forward, exposure_keys("[1]", ", quantiles: 99%")), testing::IsEmpty());
  EXPECT_THAT(warnings_of(forward, exposure_keys("[1]", ", quantiles: 99.9%")), only("fewer than 10 paths"));
  EXPECT_THAT(warnings_of(forward, exposure_keys("[0.5]")), only("counts no default after"));
  EXPECT_THAT(warnings_of(forward, exposure_keys("[1]", "", ", collateral: {}")), only("no margin_period"));
  EXPECT_THAT(warnings_of(forward + ", {type: forward, strike: 90, expiry: 1, neting_set: S}", exposure_keys("[1]")),
              only("the trade \"2\" cannot be read"));
}

TEST(NettingSets, FaultyKeysNameTheirCause) {
  const std::string job = one_asset_job("{type: forward, strike: 100, expiry: 1, netting_set: S}");
  for (const auto& [keys, cause] : std::vector<std::pair<std::string, std::string>>{
           {exposure_keys("{every: 3M}"), "times.end: is required"},
           {exposure_keys("{count: 2001, end: 1}"), "at most 2000 times"},
           {exposure_keys("[1]", ", quantiles: [95]"), "99% is written"},
           {exposure_keys("[1]", ", greeks: [gamma]"), "gamma"},
           {exposure_keys("[1]", ", own: {hazard: {1: 5%, 2: 1%}, recovery: 40%}"), "survival rises"},
           {exposure_keys("[1]", ", own: {hazard: 1%, recovery: 40}"), "own.recovery"},
           {exposure_keys("[1]", ", simulation: {tolerance: 0.1}"), "no use in exposure"},
           {exposure_keys("[1]", "", ", collateral: {margin_period: 1}"), "14 days are written 14D"},
           {exposure_keys("[1]", "", ", collateral: {threshold: -1}"), "collateral.threshold"},
           {"\nexposure: {times: [1], netting_sets: {s: {counterparty: {hazard: 1%, recovery: 0}}}}", "has no \"S\""},
           {"\ngreeks: [hazard]", "hazard"}}) {
    EXPECT_THAT(faults_of(job + keys), HasSubstr(cause)) << keys;
  }
}

TEST(NettingSets, ACancelledRunKeepsItsPathsAndItsQuantiles) {
  const std::filesystem::path file = testing::TempDir() + "netting.checkpoint";
  std::filesystem::remove(file);
  const auto job_of = [](std::uint64_t paths) {
    return parse(one_asset_job(put_in_t) + two_sets, {.paths = paths, .training_paths = 4096});
  };
  Engine engine({.device = Device::cpu, .threads = 1});
  const Job job = job_of(400'000);
  std::atomic<bool> cancel = false;
  EXPECT_THROW(engine.price(job, {[&](double done) { cancel = done > 0.5; }, &cancel, file}), Cancelled);
  EXPECT_EQ(engine.price(job, {.checkpoint = file}).digest, price(job).digest);
  const Job longer = job_of(450'000);
  EXPECT_EQ(engine.price(longer, {.checkpoint = file}).digest, price(longer).digest);

  // A mark in the saved sums shows that they are used.
  {
    Checkpoint saved(longer.book(), {.checkpoint = file});
    saved.ledger({.kind = RunKey::Kind::exposure, .moves = {{"netting_set", "T", 4096}}})
        ->records.at({})
        .counters.at(0) = 1;
    saved.save();
  }
  EXPECT_EQ(engine.price(longer, {.checkpoint = file}).netting_sets[1].status, Status::error);
  std::filesystem::remove(file);
}

TEST(QuantileCounts, AreCloseToTheOrderStatisticsInAnyOrderOfAdding) {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): the same values every time
  std::vector<double> values(100'000);
  for (double& value : values) value = std::exp(std::normal_distribution(0.0, 3.0)(random)) - 0.1;
  QuantileCounts whole;
  whole.add(values);
  std::ranges::sort(values, std::greater());
  QuantileCounts low;
  QuantileCounts high;
  low.add(std::span(values).subspan(500));
  high.add(std::span(values).first(500));
  low.add(high);
  EXPECT_TRUE(low == whole);
  for (const int above : {10, 1000, 5000, 50'000}) EXPECT_NEAR(whole.value_below(above) / values[above], 1, 0.002);
  EXPECT_EQ(whole.value_below(90'000), 0);
}

}  // namespace
}  // namespace lockstep::test
