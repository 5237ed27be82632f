// What a script can read beyond the spot, when it pays, and its chained ifs.
#include "tests/support/closed_forms.hpp"
#include "tests/support/risk.hpp"

namespace lockstep::test {
namespace {

std::string script_job(std::string_view keys, std::string_view asset = flat_asset) {
  return one_asset_job(fmt::format("{{type: script, {}}}", keys), asset);
}

Row scripted(std::string_view keys, std::string_view asset = flat_asset) {
  return rows_of(script_job(keys, asset), {.paths = 1 << 16})[0];
}

double paid_today(std::string_view statements) {
  return scripted(fmt::format("events: [{{at: 0, do: '{}'}}]", statements)).price;
}

TEST(ScriptTerms, ElseIfSharesAnEndUnlessEachIfHasItsOwn) {
  EXPECT_EQ(paid_today("if 0 then pay 1 else if 0 then pay 2 else if 1 then pay 3 else pay 4 end; pay 10"), 13);
  EXPECT_EQ(paid_today("if 1 then if 0 then pay 1 else if 1 then pay 2 end; pay 10 end"), 12);
  EXPECT_EQ(paid_today("if 1 then pay 1 else if 1 then pay 2 end; pay 10 end"), 1);
}

TEST(ScriptTerms, NoNewWordIsReserved) {
  EXPECT_EQ(paid_today("floor = 2.5; holder = -floor; may = 1; lowest = 7; normal_cdf = 0; "
                       "pay floor(floor) * 100 + floor(holder) * may + lowest + normal_cdf(normal_cdf)"),
            204.5);
}

TEST(ScriptTerms, TheStepsOfFloorCountInTheGreeks) {
  const auto value = [](double spot) {
    double sum = 0;
    for (int k = 1; k < 40; ++k) sum += phi((std::log(spot / (20 * k)) + flat.drift()) / flat.vol);
    return flat.discount(1) * sum;
  };
  const Row row = rows_of(script_job("events: [{at: 1, do: pay floor(spot() / 20)}]") + "\ngreeks: [inputs]",
                          {.paths = 1 << 17})[0];
  EXPECT_TRUE(is_worth(row, value(100), 0.01));
  EXPECT_TRUE(is_near(greek_of(row, Greek::inputs, "market.assets.A.spot"), (value(100.1) - value(99.9)) / 0.2, 0.002));
}

TEST(ScriptTerms, PaymentsAndNumbersGoByDate) {
  EXPECT_NEAR(scripted("events: [{at: [-1, -0.5, 1], payment: [-0.75, 2, 2], with: {x: [1, 2, 4]}, do: pay x}]").price,
              6 * flat.discount(2), 1e-12);
  EXPECT_NEAR(scripted("expiry: -0.01, start: -1, events: [{at: {count: 2}, payment_lag: 5, do: pay 1}]").price,
              flat.discount(5.0 / 252 - 0.01), 1e-12);
  for (const auto& [keys, cause] : {std::pair("payment: [2], do: pay 1", "as the event has, 2, but has 1"),
                                    {"payment: [1, 1.5], do: pay 1", "before the event's time"},
                                    {"payment: [1, 2], payment_lag: 1, do: pay 1", "not both"},
                                    {"with: {x: [1]}, do: pay x", "has 1 number for 2 times"},
                                    {"with: {x: [1, 2]}, do: pay 1", "is never read"},
                                    {"with: {x: [1, 2]}, do: x = 1; pay x", "cannot be set"}})
    EXPECT_THAT(faults_of(script_job(fmt::format("events: [{{at: [1, 2], {}}}]", keys))), testing::HasSubstr(cause));
}

TEST(ScriptTerms, APaymentAtExpiryIsGivenOnce) {
  EXPECT_THAT(faults_of(script_job("expiry: 1, payment: 2, events: [{at: 1, payment: 5, do: pay 1}]")),
              testing::HasSubstr("so does the script's payment"));
}

TEST(ScriptTerms, AnExtremeRunsFromTheEventsPreviousTime) {
  const double untouched = flat.knock_out(90, 500, 0.5, [](double) { return 1.0; });
  EXPECT_TRUE(
      is_worth(scripted("state: {last: 100}, events: [{at: [0.5, 1], do: pay lowest() > 0.9 * last; last = spot()}]"),
               untouched * (1 + flat.discount(0.5)), 0.004));
  // Both at once need steps, since a step draws each as if it were alone.
  EXPECT_TRUE(is_worth(scripted("events: [{at: 0.5, do: pay lowest() > 88 and highest() < 115}]"),
                       flat.knock_out(88, 115, 0.5, [](double) { return 1.0; }), 0.002));
}

TEST(ScriptTerms, AnExtremeWaitsForAFutureStart) {
  const std::vector<Row> rows = rows_of(
      one_asset_job("{type: script, start: 0.5, events: [{at: 1, do: 'pay max(100 - lowest(), 0)'}]},"
                    "{type: lookback, start: 0.5, option: put, strike: 100, expiry: 1, monitoring: continuous}"),
      {.paths = 1000});
  EXPECT_NEAR(rows[0].price, rows[1].price, 1e-9);
}

TEST(ScriptTerms, NoBumpCrossesALevelThatAnExtremeIsComparedWith) {
  const auto value = [](double spot) { return Flat{.spot = spot}.knock_out(97, 900, 1, [](double) { return 1.0; }); };
  for (const char* keys : {"events: [{at: 1, do: pay lowest() > 97}]",
                           "state: {low: 900}, events: [{at: [0.5, 1], do: 'low = min(low, lowest())'}, "
                           "{at: 1, with: {level: [97]}, do: pay low > level}]"}) {
    const Row row = rows_of(script_job(keys) + "\ngreeks: [delta, gamma]", {.paths = 1 << 18})[0];
    EXPECT_TRUE(is_near(greek_of(row, Greek::delta, "A"), (value(100.5) - value(99.5)), 3e-4, 1e-4));
    EXPECT_TRUE(is_near(greek_of(row, Greek::gamma, "A"), value(101) - 2 * value(100) + value(99), 3e-4));
  }
}

TEST(ScriptTerms, SlipsInTheNewWordsAreNamed) {
  for (const auto& [event, cause] : {std::pair("at: 1, do: holder take 1", "holder may take"),
                                     {"at: 1, do: if 1 then pay 1; elif 2 then pay 2 end", "else if"},
                                     {"at: 1, do: pay lowest", "needs its brackets"},
                                     {"at: [2, 1], with: {x: [1, 2]}, do: pay x", "in order of time"}})
    EXPECT_THAT(faults_of(script_job(fmt::format("events: [{{{}}}]", event))), testing::HasSubstr(cause));
}

TEST(ScriptTerms, AnExtremeReadsTheFixingsSinceItsStart) {
  const std::string asset = "model: {type: black_scholes, vol: 0}, fixings: {-1: 50, -0.5: 80, -0.25: 90}";
  EXPECT_NEAR(scripted("start: -0.75, events: [{at: 1, do: pay lowest()}]", asset).price, 80 * flat.discount(1), 1e-12);
  const std::string dated =
      "valuation_date: 2026-06-15\n" + script_job("events: [{at: 2027-01-15, do: pay lowest()}]", asset);
  EXPECT_THAT(faults_of(dated), testing::HasSubstr("start: is required"));
}

}  // namespace
}  // namespace lockstep::test
