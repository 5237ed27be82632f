// Which paths stop once they are over, and that neither this nor comparing logs changes what a path is worth.
#include <bit>

#include "engine/cpu/trace.hpp"
#include "engine/run/walked_trade.hpp"
#include "tests/support/known_jobs.hpp"
#include "tests/support/rehearsed.hpp"
#include "tests/support/risk.hpp"

namespace lockstep::test {
namespace {

constexpr const char* called_note =
    "type: autocallable, initial: 100, notional: 100, observations: {count: 8}, autocall_level: 1, coupon: 2%, "
    "coupon_level: 0.8, memory: true, knock_in: {level: 0.7, monitoring: {count: 200}}";

std::string daily_barrier(std::string_view terms) {
  return fmt::format("type: barrier, option: call, strike: 100, {}, monitoring: {{count: 200}}", terms);
}

std::string daily_script(std::string_view state, std::string_view statements, std::string_view more = "") {
  return fmt::format("type: script, state: {{{}}}, events: [{{at: {{count: 200}}, do: '{}'}}{}]", state, statements,
                     more);
}

std::vector<std::string> trades_that_end() {
  return {called_note,
          daily_barrier("knock: out, lower: 90"),
          daily_barrier("knock: out, lower: 85, upper: 120"),
          daily_script("alive: 1", "if alive and spot() > 110 then pay 1; alive = 0 end",
                       ", {at: 2, do: 'pay alive * spot()'}"),
          daily_script("done: 0", "if not done and spot() < 90 then pay 90 - spot(); done = 1 end"),
          daily_script("hits: 0", "if hits < 3 and spot() > 105 then pay 1; hits += 1 end")};
}

std::string job_with(const std::string& trade, std::string_view keys = "") {
  return fmt::format("{}\n{}", one_asset_job(fmt::format("{{expiry: 2, {}}}", trade)), keys);
}

std::vector<u64> bits_of_paths(const Batch& batch) {
  Progress unwatched;
  const Trace paths =
      trace(batch, {0, 512}, {.settlement = {batch.settlement_of(0).code->value}}, scalar_stages(), unwatched);
  std::vector<u64> bits;
  for (const double value : paths.settlement.at(0, 0)) bits.push_back(std::bit_cast<u64>(value + 0.0));
  return bits;
}

TEST(Endings, APathThatStopsIsWorthWhatItWouldHaveBeen) {
  std::vector<std::string> trades = trades_that_end();
  trades.push_back(daily_script("paid: 0", "if paid < 0.5 then c = spot() / 1e4; pay c; paid += c end"));
  for (const std::string& trade : trades) {
    for (const char* simulation : {"", "antithetic: true", "generator: philox", "generator: sobol, replicates: 8",
                                   "generator: mt19937", "precision: single"}) {
      const Job job = parse(job_with(trade, fmt::format("simulation: {{paths: 512, {}}}", simulation)));
      SCOPED_TRACE(trade + "; " + simulation);
      const WalkedTrade walked(job.book(), 0, nullptr);
      const Plan stopping = walked.plan({.is_traced = false});
      const bool needs_doubles = &trade == &trades.back();  // its ending is no whole number
      EXPECT_EQ(stopping.batch().segments() > 1, !needs_doubles || !stopping.batch().is_single);
      EXPECT_EQ(bits_of_paths(stopping.batch()), bits_of_paths(walked.plan().batch()));
    }
  }
}

TEST(Endings, APathThatMayYetPayGoesOn) {
  for (const std::string& trade :
       {daily_barrier("knock: in, lower: 90"),
        daily_script("alive: 1", "if spot() > 110 then alive = 0 end; if spot() < 95 then alive = 1 end; pay alive"),
        daily_script("alive: 1", "if spot() > 110 then alive = 0 end; pay alive", ", {at: 2, do: 'pay spot()'}"),
        daily_script("alive: 1, top: 0", "top = max(top, spot()); if spot() > 110 then alive = 0 end",
                     ", {at: 2, do: 'pay alive + top'}")}) {
    const Job job = parse(job_with(trade));
    EXPECT_EQ(plans_of(job).at(0).batch().segments(), 1) << trade;
  }
}

TEST(Endings, AnOverflowAfterTheEndDoesNotDependOnOtherTrades) {
  const std::string script = daily_script("alive: 1", "if spot() > 110 then alive = 0 end",
                                          ", {at: 2, do: 'pay alive * exp(max(spot() - 110, 0) * 10)'}");
  const Row alone = rows_of(job_with(script), {.paths = 4096}).at(0);
  const std::string asian = "}, {expiry: 2, type: asian, option: call, strike: 100, fixings: {count: 200}";
  EXPECT_EQ(alone.status, Status::ok);
  EXPECT_EQ(rows_of(job_with(script + asian), {.paths = 4096}).at(0).price, alone.price);
}

TEST(Endings, BumpsAndSweepsStopToo) {
  std::vector<std::string> trades = trades_that_end();
  trades.emplace_back("type: bermudan, option: put, strike: 100, exercise: {count: 200}");
  for (const std::string& trade : trades) {
    std::size_t bumps = 0, sweeps = 0;
    rehearse(parse(job_with(trade, "greeks: [delta, inputs]")), [&](const Batch& batch) {
      EXPECT_GT(batch.segments(), 1) << trade;
      bumps += batch.is_binned ? 1 : 0;
      sweeps += batch.sweep ? 1 : 0;
    });
    EXPECT_GE(bumps, 2) << trade;
    EXPECT_EQ(sweeps, 1) << trade;
  }
}

TEST(LogComparisons, ABumpThatGivesAPriceItsVarianceKeepsTheSameCode) {
  const auto vega = [](const char* vol) {
    const std::string asset =
        fmt::format("model: {{type: merton, vol: {}, jumps: {{intensity: 3, mean: 0, vol: 0.1}}}}", vol);
    const std::string job = one_asset_job("{expiry: 1, " + daily_barrier("knock: out, lower: 90") + "}", asset);
    return greek_of(rows_of(job + "\ngreeks: [vega]", {.paths = 20'000}).at(0), Greek::vega, "A");
  };
  EXPECT_TRUE(is_near(vega("0"), vega("0.005").value, 5, 3));
}

TEST(LogComparisons, AWatchedLevelNeedsNoPrice) {
  const auto daily_prices = [](const std::string& trade) {
    const Job job = parse(job_with(trade));
    const Plan plan = plans_of(job).at(0);
    const Batch& batch = plan.batch();
    std::size_t prices = 0;
    for (const Batch::PlacedEvent& event : batch.events) {
      if (batch.is_due(event, 0)) prices += std::ranges::count(event.code->instructions, Op::growth, &Instruction::op);
    }
    return prices;
  };
  EXPECT_EQ(daily_prices(called_note), 0);
  EXPECT_EQ(daily_prices(daily_barrier("knock: in, lower: 90")), 0);
  EXPECT_EQ(daily_prices(daily_script("n: 0", "if spot() / 2 > 55 then pay 1 end")), 0);
  EXPECT_EQ(daily_prices(daily_script("n: 0", "if spot() > n then pay 1; n += 1 end")), 1);
}

}  // namespace
}  // namespace lockstep::test
