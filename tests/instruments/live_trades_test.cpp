// A trade that is booked once stays right as the date moves, and one whose past is in doubt fails.
#include "tests/support/closed_forms.hpp"
#include "tests/support/jobs.hpp"

namespace lockstep::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr const char* swings = "2026-03-16: 55, 2026-04-15: 130";

// Today is a Monday.
std::string live_job(std::string_view trade, std::string_view fixings = swings, std::string_view asset = flat_asset,
                     std::string_view today = "2026-06-15") {
  return fmt::format("valuation_date: {}\n{}", today,
                     one_asset_job(fmt::format("{{{}}}", trade), fmt::format("fixings: {{{}}}, {}", fixings, asset)));
}

Row live_row(std::string_view trade, std::string_view fixings = swings) {
  return rows_of(live_job(trade, fixings), {.paths = 1 << 16})[0];
}

const std::string put = "type: barrier, option: put, strike: 100, expiry: 2026-12-15, lower: 70, ";
const std::string lookback = "type: lookback, option: call, strike: floating, expiry: 2026-12-15, ";
const std::string live_note =
    "type: autocallable, initial: 100, notional: 100, expiry: 2026-12-15, coupon: 0, coupon_level: 0.7, "
    "autocall_level: 1.4, ";

TEST(LiveTrades, ContinuousMonitoringReadsTheFixingsSinceTheStart) {
  const std::string watched = "monitoring: continuous, start: ";
  EXPECT_EQ(live_row(put + "knock: out, " + watched + "2026-01-15").price, 0);
  EXPECT_TRUE(
      is_worth(live_row(put + "knock: in, " + watched + "2026-01-15"), flat.vanilla(100, 183 / 365.0, -1), 0.04));
  EXPECT_EQ(live_row(put + "knock: out, " + watched + "2026-03-17").price,
            live_row(put + "knock: out, monitoring: continuous", "").price);
  EXPECT_EQ(live_row(lookback + watched + "2026-01-15").price,
            live_row(lookback + "monitoring: continuous, extreme: 55").price);
}

TEST(LiveTrades, AStartToComeLeavesTheTimeBeforeItUnwatched) {
  const auto from_half_way = [](double z) {
    const Flat later = {.spot = 100 * std::exp(flat.drift() / 2 + flat.vol * std::sqrt(0.5) * z)};
    const double value = later.spot <= 95 ? 0 : later.knock_out(95, 2000, 0.5, [](double) { return 1; });
    return flat.discount(0.5) * value * std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
  };
  const std::vector<Row> rows = rows_of(
      one_asset_job("{type: barrier, option: call, strike: 1e5, rebate: 1, knock: in, lower: 95, monitoring: "
                    "continuous, start: 0.5, expiry: 1},"
                    "{type: lookback, option: call, strike: floating, monitoring: continuous, start: 0.5, expiry: 1},"
                    "{type: lookback, option: call, strike: floating, monitoring: continuous, expiry: 0.5},"
                    "{type: american, option: put, strike: 300, start: 0.5, expiry: 1}"));
  const double lowest = (std::log(0.95) - flat.drift() / 2) / (flat.vol * std::sqrt(0.5));
  EXPECT_TRUE(is_worth(rows[0], integrate(from_half_way, lowest, 6, 40), 1e-3, 2e-4));
  EXPECT_TRUE(is_worth(rows[1], rows[2].price * std::exp(-flat.yield / 2), 0.03, 4 * rows[2].std_error));
  EXPECT_TRUE(is_worth(rows[3], flat.discount(0.5) * (300 - flat.forward(0.5)), 0.02));
}

TEST(LiveTrades, SchedulesStartWithTheTrade) {
  const std::string asian = "type: asian, option: call, strike: 100, expiry: 2026-09-15, fixings: ";
  const char* fixings = "2026-04-15: 130, 2026-05-15: 90";
  EXPECT_EQ(live_row(asian + "{every: 1M}, start: 2026-03-15", fixings).price,
            live_row(asian + "{every: 1M, start: 2026-03-15}", fixings).price);
}

TEST(LiveTrades, AFixingThatMayCountNeedsAStart) {
  for (const std::string& trade :
       {put + "knock: out, monitoring: continuous", put + "knock: in, monitoring: {every: 1W}",
        lookback + "monitoring: continuous",
        live_note + "observations: [2026-12-15], knock_in: {level: 0.6, monitoring: continuous}",
        live_note + "observations: {every: 3M}, memory: true",
        std::string("type: asian, option: call, strike: 100, expiry: 2026-12-15, fixings: {every: 1M}"),
        std::string("type: cliquet, notional: 1, expiry: 2026-12-15, resets: {count: 2}"),
        std::string("type: variance_swap, notional: 1, strike: 0.2, expiry: 2026-12-15, fixings: {every: 1D}"),
        std::string("type: script, state: {n: 0}, events: [{at: {count: 2, end: 2026-12-15}, do: if spot() < 60 then n "
                    "= 1 end; pay n}]")}) {
    EXPECT_THAT(faults_of(live_job(trade)), AllOf(HasSubstr("start: is required"), HasSubstr("55 for A at 2026-03-16")))
        << trade;
    EXPECT_EQ(faults_of(live_job(trade + ", start: 2026-06-15")), "") << trade;
    EXPECT_EQ(faults_of(live_job(trade, "")), "") << trade;
    std::string fresh = trade;
    while (fresh.find("2026-12-15") != std::string::npos) fresh.replace(fresh.find("2026-12-15"), 10, "6M");
    EXPECT_EQ(faults_of(live_job(fresh)), "") << fresh;
  }
}

TEST(LiveTrades, AFixingThatCannotCountNeedsNone) {
  for (const std::string& trade : {put + "knock: out, monitoring: continuous", lookback + "monitoring: continuous",
                                   live_note + "observations: {every: 3M}",
                                   std::string("type: script, state: {n: 0}, events: [{at: {count: 2, end: "
                                               "2026-12-15}, do: if spot() < 60 then n = 1 end; pay n}]")}) {
    EXPECT_EQ(faults_of(live_job(trade, "2026-04-15: 130")), "") << trade;
  }
}

TEST(LiveTrades, AScriptsFixingIsJudgedWithTheStateOfItsTime) {
  const char* script =
      "type: script, expiry: 2026-12-15, state: {k: 0, n: 0}, events: [{at: 2026-01-15, do: k = spot()}, "
      "{at: {every: 1W, end: 6M}, do: if spot() < 0.6 * k then n = 1 end}, {at: 2026-12-15, do: pay n}]";
  EXPECT_THAT(faults_of(live_job(script, "2026-01-15: 100, 2026-03-16: 55")), HasSubstr("55 for A at 2026-03-16"));
  EXPECT_EQ(faults_of(live_job(script, "2026-01-15: 90, 2026-03-16: 55")), "");
}

TEST(LiveTrades, WithNoStartTouchedMustStillAgreeWithWhatWasSurelyWatched) {
  for (const char* monitoring : {"continuous", "{every: 1D}"}) {
    const std::string knock_in =
        fmt::format("knock_in: {{level: 0.6, monitoring: {}, touched: false}}, observations: ", monitoring);
    EXPECT_THAT(
        faults_of(live_job(live_note + knock_in + "[2026-03-02, 2026-12-15]", "2026-03-02: 90, 2026-03-16: 55")),
        HasSubstr("touched: is false"));
    EXPECT_EQ(faults_of(live_job(live_note + knock_in + "[2026-04-15, 2026-12-15]")), "");
  }
  const char* ended =
      "type: lookback, option: put, strike: 100, expiry: 2026-03-16, payment: 2026-06-17, monitoring: continuous, "
      "extreme: 80";
  EXPECT_THAT(faults_of(live_job(ended)), HasSubstr("extreme: is 80"));
}

TEST(LiveTrades, OneAssetOfAWorstOfShowsATouch) {
  EXPECT_THAT(faults_of(R"(
valuation_date: 2026-06-15
market:
  rate: 0
  correlation: 0
  assets: {A: {spot: 100, model: &m {type: black_scholes, vol: 20%}}, B: {spot: 100, model: *m, fixings: {2026-03-16: 55}}}
instruments: [{underlying: {worst_of: [A, B]}, knock: out, monitoring: {every: 1D}, )" +
                        put + "}]"),
              HasSubstr("55 for B at 2026-03-16"));
}

TEST(LiveTrades, ARunningNoteMustSayWhatItsKnockInSaw) {
  const std::string running =
      live_note + "observations: [2026-04-15, 2026-12-15], knock_in: {level: 0.5, monitoring: {every: 1D}";
  EXPECT_THAT(faults_of(live_job(running + "}")), AllOf(HasSubstr("add start"), HasSubstr("knock_in.touched")));
  EXPECT_EQ(faults_of(live_job(running + ", touched: false}")), "");
}

TEST(LiveTrades, AKnockInStartsWithTheObservations) {
  const std::string started =
      live_note + "observations: {every: 1Y, start: 2026-03-02}, knock_in: {level: 0.6, monitoring: continuous";
  EXPECT_EQ(live_row(started + "}").price, live_row(started + ", touched: true}").price);
  EXPECT_THAT(faults_of(live_job(started + ", touched: false}")), HasSubstr("knock_in.touched: is false"));
}

TEST(LiveTrades, ADailyScheduleOfARunningTradeWatchesToday) {
  const std::string trade = put + "knock: out, monitoring: {every: 1D}, touched: false, rebate: 3, rebate_paid: at_hit";
  EXPECT_EQ(live_row(trade, "2026-06-15: 69").price, 3);
  EXPECT_NE(rows_of(live_job(trade, "2026-06-13: 69", flat_asset, "2026-06-13"), {.paths = 100})[0].price, 3)
      << "a Saturday";
  const std::string daily = lookback + "monitoring: {every: 1D}, extreme: ";
  EXPECT_EQ(live_row(daily + "90", "2026-06-15: 80").price, live_row(daily + "80", "").price);
}

TEST(LiveTrades, TouchedAndExtremeMustAgreeWithTheFixingsThatWereWatched) {
  const std::string both = "monitoring: [2026-03-16, 2026-04-15, 2026-12-15], ";
  const std::string second = "monitoring: [2026-04-15, 2026-12-15], ";
  const std::string with_a_hole = "monitoring: [2026-04-15, 2026-05-15, 2026-12-15], ";
  EXPECT_THAT(faults_of(live_job(put + both + "knock: out, touched: false")),
              HasSubstr("touched: is false, but the fixing of 55"));
  EXPECT_THAT(faults_of(live_job(put + second + "knock: out, touched: true")), HasSubstr("touched: is true"));
  EXPECT_THAT(faults_of(live_job(lookback + both + "extreme: 80")), HasSubstr("extreme: is 80, but the fixing of 55"));
  EXPECT_THAT(faults_of(live_job(lookback + both + "extreme: 50")), HasSubstr("none lies beyond"));
  for (const std::string& trade :
       {put + both + "knock: out, touched: true", put + second + "knock: out, touched: false",
        put + with_a_hole + "knock: out, touched: true", lookback + both + "extreme: 55",
        lookback + with_a_hole + "extreme: 50"}) {
    EXPECT_EQ(faults_of(live_job(trade)), "") << trade;
  }
}

const std::string variance_terms = "type: variance_swap, strike: 0, notional: 1, expiry: 3M, fixings: ";

TEST(VarianceSwap, OnlyDailyFixingsHaveAnAnnualisationOfTheirOwn) {
  EXPECT_THAT(faults_of(live_job(variance_terms + "{every: 1W}")), HasSubstr("annualisation: is required"));
  EXPECT_THAT(faults_of(live_job(variance_terms + "{every: 1D, roll: none}")), HasSubstr("annualisation: is required"));
  EXPECT_EQ(live_row(variance_terms + "{every: 1D}").price,
            live_row(variance_terms + "{every: 1D}, annualisation: 252").price);
}

TEST(VarianceSwap, ADividendsDropCountsOnlyIfTheTermsSaySo) {
  // With no vol and no carry, the price moves only by its dividends: one that is past, and one to come.
  const char* asset =
      "dividend_yield: 5%, dividends: {2026-06-12: 10, 2026-07-15: 5}, model: {type: black_scholes, vol: 0}";
  const auto job = [&](const char* keys) {
    return live_job(variance_terms + "[2026-06-12, 2026-08-14], start: 2026-06-11, annualisation: 2" + keys,
                    "2026-06-11: 110, 2026-06-12: 100", asset);
  };
  EXPECT_THAT(faults_of(job("")), HasSubstr("adjust_dividends: is required, since A pays a dividend at 2026-06-12"));
  EXPECT_NEAR(rows_of(job(", adjust_dividends: true"), {.paths = 2})[0].price, 0, 1e-15);
  EXPECT_NEAR(rows_of(job(", adjust_dividends: false"), {.paths = 2})[0].price,
              flat.discount(92 / 365.0) * (std::pow(std::log(1.1), 2) + std::pow(std::log(0.95), 2)), 1e-15);
}

}  // namespace
}  // namespace lockstep::test
