// Totals, desk units and VaR are what their rows say.
#include <sstream>

#include "tests/support/risk.hpp"

namespace lockstep::test {
namespace {

using testing::HasSubstr;

// The last hedges the first, on the same draws.
std::string tagged_book(std::string_view more = "") {
  return one_asset_job(fmt::format(
      "{{type: european, option: call, strike: 100, expiry: 1, quantity: 3, tags: {{desk: flow, client: x}}}},"
      "{{type: asian, option: put, strike: 100, expiry: 1, fixings: {{count: 4}}, tags: {{desk: exotics}}}},"
      "{{type: european, option: call, strike: 105, expiry: 1, quantity: -3, tags: {{desk: flow}}}}{}",
      more));
}

std::string twenty_days() {
  std::string list;
  for (int day = 0; day < 20; ++day) list += fmt::format("{{name: d{}, spot: {}%}}, ", day, day * 7 % 20 * 3 - 30);
  return fmt::format("scenarios: [{}]\n", list);
}

const Total& total_of(const Results& results, std::string_view value, std::string_view scenario = "base") {
  return *std::ranges::find_if(
      results.totals, [&](const Total& total) { return total.tag_value == value && total.scenario == scenario; });
}

TEST(Totals, SumTheRowsOfTheBookAndOfEachTag) {
  const Results results = price(parse(
      tagged_book(", {type: european, tags: {desk: exotics}}") + "greeks: [vega]\nscenarios: [{name: up, spot: 1%}]",
      {.paths = 2000}));
  const std::vector<Row>& rows = results.rows;
  ASSERT_EQ(results.totals.size(), 8);
  EXPECT_EQ(total_of(results, "").value.value, rows[0].price + rows[2].price + rows[4].price);
  EXPECT_EQ(total_of(results, "flow", "up").change->value, rows[1].change->value + rows[5].change->value);
  EXPECT_EQ(total_of(results, "flow").greeks[0].value, rows[0].greeks[0].value + rows[4].greeks[0].value);
  EXPECT_EQ(total_of(results, "x", "up").greeks[0].value, rows[1].greeks[0].value);
  EXPECT_EQ(std::pair(total_of(results, "exotics", "up").failed, total_of(results, "flow").failed),
            std::pair(1UL, 0UL));
  EXPECT_EQ(rows[1].tags->at("client"), "x");
}

TEST(Totals, SayThatAGreekIsMissing) {
  const Results results =
      price(parse(one_asset_job("{type: european, option: call, strike: 100, expiry: 0}") + "greeks: [gamma]"));
  EXPECT_EQ(results.totals[0].lacking_greeks, 1);
  EXPECT_THAT(to_json(results), HasSubstr("incomplete"));
}

TEST(Totals, DeskUnitsScaleEachGreekOnce) {
  const Results plain = price(parse(
      tagged_book() + "greeks: [delta, gamma, vega, rho, theta]\nscenarios: [{name: up, spot: 50%}]", {.paths = 2000}));
  const Results desk = in_desk_units(in_desk_units(plain));
  const std::array factors = {150.0, 225.0, 0.01, 1e-4, 1.0 / 365};
  for (std::size_t i = 0; i < factors.size(); ++i) {
    EXPECT_DOUBLE_EQ(desk.rows[1].greeks[i].value, factors.at(i) * plain.rows[1].greeks[i].value);
    EXPECT_DOUBLE_EQ(desk.totals[1].greeks[i].std_error, factors.at(i) * plain.totals[1].greeks[i].std_error);
  }
  EXPECT_THAT(to_csv(desk), HasSubstr(",vega_per_point[A],"));
  EXPECT_EQ(desk.digest, plain.digest);
}

TEST(ValueAtRisk, IsAnOrderStatisticAndTheMeanOfTheTail) {
  const std::string job = tagged_book() + twenty_days() + "var: {confidence: [95%, 87.5%, 99%]";
  const Results results = price(parse(job + "}", {.paths = 2000}));
  std::vector<double> losses(20);
  for (std::size_t i = 0; i < results.rows.size(); ++i) {
    if (i % 21 != 0) losses[i % 21 - 1] -= results.rows[i].change->value;
  }
  EXPECT_EQ(results.var->changes[3].value, -losses[3]);
  std::ranges::sort(losses, std::greater());
  const std::vector<VarLevel>& levels = results.var->levels;
  EXPECT_EQ(std::pair(levels[0].var.value, levels[0].es.value), std::pair(losses[0], losses[0]));
  EXPECT_EQ(levels[1].var.value, losses[2]);
  EXPECT_DOUBLE_EQ(levels[1].es.value, (losses[0] + losses[1] + losses[2] / 2) / 2.5);
  EXPECT_EQ(total_of(results, "x").var[0].scenario, "d0");
  EXPECT_THAT(results.var->warnings, testing::ElementsAre(HasSubstr("too few for a confidence of 99%")));

  const Results brief = price(parse(job + ", rows: false}", {.paths = 2000}));
  EXPECT_EQ(brief.rows.size(), 3);
  EXPECT_EQ(to_totals_csv(brief), to_totals_csv(results));
}

TEST(ValueAtRisk, FailsWithAnyRowButSparesOtherTags) {
  const Results results = price(parse(
      tagged_book(", {id: log, type: script, events: [{at: 0, do: pay log(spot() - 75)}], tags: {desk: exotics}}") +
          twenty_days() + "var: {rows: false}",
      {.paths = 500}));
  EXPECT_THAT(to_json(*results.var),
              testing::AllOf(HasSubstr("in scenario \\\"d0\\\""), testing::Not(HasSubstr("levels"))));
  EXPECT_EQ(std::pair(total_of(results, "exotics").var.size(), total_of(results, "flow").var.size()),
            std::pair(0UL, 1UL));
  EXPECT_THAT(faults_of(tagged_book() + "var: {}"), HasSubstr("needs the job's scenarios"));
  EXPECT_THAT(faults_of(tagged_book() + twenty_days() + "var: {confidence: 99}"), HasSubstr("99% is written"));
}

// Over 120 seeds, the ratio of the spread to the error is 1, give or take 0.07. The rows' errors add up to far more.
TEST(ValueAtRisk, ErrorsAreHonestThoughTradesShareDraws) {
  const std::string job =
      tagged_book() +
      "scenarios: [{name: a, spot: -20%}, {name: b, spot: -10%}, {name: c, spot: 5%}, {name: d, spot: "
      "9%}]\nvar: {confidence: 50%}";
  for (const Generator generator : {Generator::mrg32k3a, Generator::sobol}) {
    std::array<std::array<double, 3>, 2> sums = {};
    for (std::uint64_t seed = 0; seed < 120; ++seed) {
      const VarLevel level = price(parse(job, {.paths = 2048, .seed = seed, .generator = generator})).var->levels[0];
      for (auto* sum = sums.begin(); const auto [value, error] : {level.var, level.es}) {
        *sum = {(*sum)[0] + value, (*sum)[1] + value * value, (*sum)[2] + error * error};
        ++sum;
      }
    }
    for (const auto& [sum, squares, errors] : sums)
      EXPECT_NEAR(std::sqrt((squares - sum * sum / 120) / errors), 1, 0.21);
  }
}

TEST(LargeBooks, HaveTheRowsOfSmallOnesWhateverThreadReadThem) {
  const auto trade = [](int i) {
    return fmt::format("{{type: european, option: call, strike: {}, expiry: {}}}, ", i == 9000 ? -1 : 50 + i % 97,
                       1 + i % 3);
  };
  std::string trades;
  for (int i = 0; i < 10'000; ++i) trades += trade(i);
  const std::string later = "scenarios: [{name: later, advance: 1M}]";
  const std::vector<Row> rows = rows_of(one_asset_job(trades) + later, {.paths = 64});
  for (const int i : {0, 4321, 9999})
    EXPECT_EQ(rows[2 * i + 1].price, rows_of(one_asset_job(trade(i)) + later, {.paths = 64})[1].price);
  EXPECT_EQ(std::ranges::count(rows, Status::error, &Row::status), 2);
  EXPECT_EQ(rows[18'000].faults.at(0).place, "instruments[9000].strike");
}

TEST(NewMarket, GivesTheJobThatWasReadOnIt) {
  const std::string rest =
      "instruments: [{type: european, option: call, strike: 100, expiry: 2027-01-15}, {type: european, strike: x}]\n"
      "scenarios: [{name: up, spot: 1%}]\nsimulation: {paths: 1000}\n";
  const auto market = [](const char* spot) {
    return fmt::format("{{rate: 3%, assets: {{A: {{spot: {}, model: {{type: black_scholes, vol: 20%}}}}}}}}", spot);
  };
  const Job job = parse(fmt::format("valuation_date: 2026-06-12\nmarket: {}\n{}", market("100"), rest));
  const std::string expected =
      price(parse(fmt::format("valuation_date: 2026-06-15\nmarket: {}\n{}", market("90"), rest))).digest;
  const Date monday = read_date("2026-06-15", "");
  std::istringstream text(market("90"));
  EXPECT_EQ(price(with_market(job, text, "noon.yaml", monday)).digest, expected);
  const Job typed =
      job.with_market({.rate = 0.03, .assets = {{"A", {.spot = 90, .model = BlackScholes{0.2}}}}}, monday);
  EXPECT_EQ(price(typed).digest, expected);
  EXPECT_EQ(typed.faults().size(), job.faults().size());
  std::istringstream faulty(market("-1"));
  EXPECT_THAT([&] { with_market(job, faulty, "noon.yaml"); },
              testing::ThrowsMessage<JobError>(testing::StartsWith("noon.yaml:1:31: market.assets.A.spot")));
}

}  // namespace
}  // namespace lockstep::test
