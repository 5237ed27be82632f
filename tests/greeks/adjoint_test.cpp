// Adjoints against bumps on the same draws, and against closed forms.
#include <fmt/ranges.h>

#include <numeric>
#include <utility>

#include "engine/greeks/greek_trades.hpp"
#include "engine/greeks/inputs.hpp"
#include "models/local_vol/model.hpp"
#include "tests/support/closed_forms.hpp"
#include "tests/support/random_jobs.hpp"
#include "tests/support/risk.hpp"

namespace lockstep::test {
namespace {

using testing::HasSubstr;

// The slope of the job's first trade by each input, with its payoff smoothed and its exercise rule held. A scheme has
// small steps of its own, which a perturbation now and then crosses, so the slope is taken over three perturbations in
// turn.
std::map<std::string, std::vector<double>> perturbed_slopes(const Job& job) {
  const Book& book = job.book();
  Processors processors({.device = Device::cpu, .threads = 1});
  Runner runner(book, processors, {});
  Valuation base(book, {}, false);
  runner.run({&base, 1});
  const std::vector<std::size_t> first = {0};
  Row unused;
  const GreekTrades greek_trades(base, first, std::array{&unused}, runner);
  std::vector<std::size_t> replicas(greek_trades.size());
  std::iota(replicas.begin(), replicas.end(), 0);
  const auto value = [&](const Shift& shift) {
    const std::unique_ptr<Book> moved = greek_trades.shifted(replicas, shift, RunKey::Kind::sweep);
    for (const u32 asset : moved->trades.front().payoff.assets) {
      auto* local = dynamic_cast<LocalVolModel*>(&*moved->market.assets[asset].diffusion);
      if (local != nullptr && shift.size == Change::perturbation) local->table.fill(0);
    }
    Valuation valuation = greek_trades.valuation(*moved, replicas, RunKey::Kind::sweep);
    runner.run({&valuation, 1});
    double mean = 0;
    for (const TradeValue& trade_value : valuation.values)
      mean += trade_value.estimate.mean / static_cast<double>(replicas.size());
    return mean;
  };
  const MarketData& market = greek_trades.book().market;
  const std::vector<u32>& assets = book.trades[0].payoff.assets;
  std::vector<Input> inputs = rate_inputs(market, 0);
  for (const u32 asset : assets) std::ranges::copy(asset_inputs(market, asset), std::back_inserter(inputs));
  for (const u32 asset : assets) {
    for (const BumpedInput& bumped : bumped_inputs(market.assets[asset], 1))
      std::erase_if(inputs, [&](const Input& input) { return input.place == bumped.place; });
  }
  if (assets.size() > 1) inputs.push_back(correlation_input(market, assets[0], assets[1]));
  const double centre = value({});
  std::map<std::string, std::vector<double>> slopes;
  for (const Input& input : inputs) {
    double before = centre;
    for (int count = 1; count <= 3; ++count) {
      Shift shift = input.perturbation;
      const auto repeated = [=](const auto& perturbation) {
        return [=](auto& quotes) {
          for (int i = 0; i < count; ++i) perturbation(quotes);
        };
      };
      for (auto& [asset, perturbation] : shift.assets) perturbation = repeated(perturbation);
      for (auto& [currency, perturbation] : shift.rates) perturbation = repeated(perturbation);
      if (shift.correlation) shift.correlation->amount *= count;
      const double after = value(shift);
      slopes[input.place].push_back((after - std::exchange(before, after)) / input.step);
    }
  }
  return slopes;
}

std::string random_terms(RandomJob& job, std::size_t kind) {
  const std::string any = fmt::format("underlying: {}, expiry: 1, ", job.underlying());
  const std::string one = fmt::format("underlying: {}, expiry: 1, ", job.one_of({"A", "B", "C"}));
  const std::string option = fmt::format("option: {}, strike: {}, ", job.one_of({"call", "put"}), job.number(90, 110));
  const std::array terms = {
      any + option + "type: european, payment: 1.2",
      any + option + "type: digital, pays: asset",
      any + option + "type: asian, fixings: [-0.5, 0, 0.4, 1]",
      any + "type: asian, option: put, strike: floating, average: geometric, fixings: {count: 3}",
      any + option +
          "type: barrier, knock: out, lower: 80, upper: 140, monitoring: {count: 4}, rebate: 3, rebate_paid: at_hit",
      one + option + "type: barrier, knock: out, lower: 80, monitoring: continuous, rebate: 3, rebate_paid: at_hit",
      one + option + "type: barrier, knock: in, lower: 75, upper: 130, monitoring: continuous",
      one + option + "type: lookback, monitoring: continuous",
      any + "type: forward_start, option: call, start: 0.3",
      any + "type: cliquet, resets: {count: 4}, notional: 100, local_cap: 0.08, global_floor: 0",
      any +
          "type: variance_swap, fixings: {count: 5}, strike: 0.2, notional: 100, annualisation: 5, adjust_dividends: " +
          (kind % 4 == 0 ? "true" : "false"),
      any +
          "type: autocallable, initial: 100, notional: 100, observations: {count: 4}, autocall_level: 1.05, coupon: "
          "2%, "
          "coupon_level: 0.9, memory: true, knock_in: {level: 0.8, monitoring: {count: 8}}",
      any +
          "type: script, state: {n: 0}, events: [{at: {count: 4}, do: 'if spot() > 98 then n += 1; pay sqrt(spot()) "
          "end'}, "
          "{at: [1], do: 'if n >= 2 and not n == 3 then pay log(spot()) end'}]",
      any + option + "type: bermudan, exercise: {count: 4}, simulation: {training_paths: 2000}",
  };
  return terms.at(kind % terms.size());
}

TEST(Adjoints, AgreeWithBumpsOnTheSameDraws) {
  for (unsigned seed = 0; seed < 84; ++seed) {
    RandomJob random(seed);
    const std::string text = random.text({random_terms(random, seed)}) + "greeks: [inputs]\n";
    const Job job = parse(text, {.generator = seed % 5 == 4 ? std::optional(Generator::sobol) : std::nullopt,
                                 .antithetic = seed % 3 == 0});
    const Row row = price(job).rows[0];
    ASSERT_FALSE(row.greeks.empty()) << text << message(row.faults) << fmt::format("{}", fmt::join(row.warnings, "; "));
    for (const auto& [place, slopes] : perturbed_slopes(job)) {
      const Sensitivity found = greek_of(row, Greek::inputs, place, false);
      double miss = infinity();
      for (const double slope : slopes) miss = std::min(miss, std::abs(found.value - slope));
      EXPECT_LE(miss, 0.1 * found.std_error + 1e-3 * std::abs(found.value) + 1e-4) << "seed " << seed << ", " << place;
    }
  }
}

TEST(Adjoints, ALocalVolEuropeanDependsOnItsOwnQuoteAlone) {
  const Row row = rows_of(one_asset_job("{type: european, option: call, strike: 100, expiry: 1}",
                                        "dividend_yield: 2%, model: {type: local_vol, surface: {expiries: [0.5, 1, 2, "
                                        "3], strikes: [70, 85, 100, 115, 130], "
                                        "vols: [&smile [31%, 28%, 25%, 23%, 22%], *smile, *smile, *smile]}}") +
                              "greeks: [inputs, vega]",
                          {.paths = 1 << 17, .steps_per_year = 64})[0];
  const double vega = (Flat{.vol = 0.2501}.vanilla(100, 1) - Flat{.vol = 0.2499}.vanilla(100, 1)) / 2e-4;
  EXPECT_TRUE(is_near(greek_of(row, Greek::vega, "A"), vega, 0.4, 0.3));
  std::size_t quotes = 0;
  for (const Sensitivity& found : row.greeks) {
    if (found.input.find("vols") == std::string::npos) continue;
    ++quotes;
    EXPECT_TRUE(is_near(found, found.input.ends_with("[1][2]") ? vega : 0, 1.5, 0.03 * vega));
  }
  EXPECT_EQ(quotes, 10);  // those of later expiries are not used
}

TEST(Adjoints, NameEachInputByItsPlace) {
  const std::vector<Row> rows = rows_of(R"(
valuation_date: 2026-06-15
market:
  rate: {6M: 3%, 2Y: 4%, 5Y: 4%}
  correlation: [[B, C, 0.1], [A, B, 0.5]]
  assets:
    A: {spot: 100, dividends: {2026-09-15: 2, 2030-01-01: 2}, model: {type: merton, vol: 20%, jumps: {intensity: 1, mean: 0, vol: 10%}}}
    B: {spot: 50, model: {type: black_scholes, vol: {1Y: 20%}}}
    C: {spot: 50, model: {type: black_scholes, vol: 20%}}
simulation: {paths: 5000}
greeks: inputs
instruments: [{type: european, underlying: {basket: {A: 1, B: 1}}, option: call, strike: 150, expiry: 1Y}])");
  std::vector<std::string> places;
  for (const Sensitivity& found : rows[0].greeks) places.push_back(found.input.substr(found.input.find('.') + 1));
  EXPECT_THAT(places, testing::UnorderedElementsAre(
                          "rate.6M", "rate.2Y", "assets.A.spot", "assets.A.dividend_yield",
                          "assets.A.dividends.2026-09-15", "assets.A.model.vol", "assets.A.model.jumps.intensity",
                          "assets.A.model.jumps.mean", "assets.A.model.jumps.vol", "assets.B.spot",
                          "assets.B.dividend_yield", "assets.B.model.vol.1Y", "correlation[1][2]"));
}

TEST(Adjoints, ANudgeThatWouldReviveATradeIsLeftOut) {
  const Row row = rows_of(
      one_asset_job(
          "{type: barrier, option: put, strike: 110, expiry: 1, knock: out, lower: 100.000001, monitoring: continuous}",
          "model: {type: local_vol, surface: {expiries: [1], strikes: [100], vols: [[20%]]}}") +
      "greeks: [inputs]")[0];
  EXPECT_EQ(row.price, 0);
  for (const Sensitivity& found : row.greeks) EXPECT_EQ(found.value, 0) << found.input;
}

TEST(Adjoints, ATapePastItsLimitIsReported) {
  const Row row =
      rows_of(one_asset_job("{type: lookback, option: call, strike: 100, expiry: 1, monitoring: {count: 90000}}") +
                  "greeks: [inputs]",
              {.paths = 40})[0];
  EXPECT_THAT(row.warnings, testing::Contains(HasSubstr("tape may take 768 KiB")));
}

}  // namespace
}  // namespace lockstep::test
