// Rights on any payoff, against a grid: prices, bounds, Greeks, chances and explanations.
#include <numeric>

#include "engine/run/processors.hpp"
#include "engine/run/walked_trade.hpp"
#include "tests/support/closed_forms.hpp"
#include "tests/support/grid_solver.hpp"
#include "tests/support/risk.hpp"

namespace lockstep::test {
namespace {

using testing::HasSubstr;
using Values = std::span<double>;

const GridMarket flat_grid = {.rate = flat.rate, .yield = flat.yield, .vol = flat.vol};
constexpr Simulation quick = {.paths = 1 << 17, .training_paths = 1 << 15};

std::vector<double> quarters(int count) {
  std::vector<double> dates;
  for (int i = 1; i <= count; ++i) dates.push_back(0.25 * i);
  return dates;
}

Row only_row(const std::string& instrument, const Simulation& keys = quick, const std::string& more = "") {
  return rows_of(one_asset_job(instrument) + '\n' + more, keys)[0];
}

constexpr const char* callable_note =
    "{type: autocallable, initial: 100, notional: 100, expiry: 1.5, observations: {count: 6}, issuer_call: true, "
    "coupon: 3%, coupon_level: 90%, memory: true, knock_in: {level: 80%, monitoring: {count: 6}}}";

// State 2 k + 1 has missed k coupons and knocked in, and state 2 k has not knocked in.
GridTrade callable_note_on_grid() {
  const auto decide = [](std::size_t date, double price, Values values) {
    const std::vector<double> after(values.begin(), values.end());
    for (std::size_t state = 0; state < values.size(); ++state) {
      const bool earns = price >= 90;
      const std::size_t missed = state / 2;
      const std::size_t knocked_in = price <= 80 ? 1 : state % 2;
      const double held = after[2 * (earns ? 0 : std::min<std::size_t>(missed + 1, 5)) + knocked_in];
      const double rest = date == 5 ? (knocked_in == 1 ? std::min(price, 100.0) : 100) : std::min(held, 100.0);
      values[state] = (earns ? 3.0 * static_cast<double>(missed + 1) : 0) + rest;
    }
  };
  return {quarters(6), decide, 12};
}

TEST(Rights, AnIssuersCallSeesTheKnockInAndTheMissedCoupons) {
  const GridRisk truth = solve_on_grid(flat_grid, callable_note_on_grid());
  const Row row = only_row(callable_note, quick, "greeks: [delta, gamma, vega, rho, theta, inputs]");
  EXPECT_TRUE(is_worth(row, truth.price, 0.05, 0.01));
  EXPECT_TRUE(is_near(greek_of(row, Greek::delta, "A"), truth.delta, 0.01));
  EXPECT_TRUE(is_near(greek_of(row, Greek::gamma, "A"), truth.gamma, 0.004));
  EXPECT_TRUE(is_near(greek_of(row, Greek::vega, "A"), truth.vega, 1));
  EXPECT_TRUE(is_near(greek_of(row, Greek::rho), truth.rho, 3));
  EXPECT_TRUE(is_near(greek_of(row, Greek::theta), truth.theta, 0.5));
  EXPECT_TRUE(is_near(greek_of(row, Greek::inputs, "market.assets.A.spot"), truth.delta, 0.03));
  EXPECT_TRUE(is_near(greek_of(row, Greek::inputs, "market.assets.A.model.vol"), truth.vega, 3));
  EXPECT_EQ(row.exercise.size(), 5);
}

TEST(Rights, AnIssuersRuleGivesTheUpperBoundAndItsDualTheLower) {
  const Row row = only_row(callable_note, {.paths = 1 << 17, .training_paths = 1 << 15, .upper_bound = true});
  ASSERT_TRUE(row.lower_bound && row.upper_bound);
  EXPECT_EQ(row.upper_bound->value, row.price);
  EXPECT_LT(row.lower_bound->value, row.price);
  EXPECT_GT(row.lower_bound->value, row.price - 0.05);

  // A rule that has seen too few paths is far off, and the other bound still holds.
  const double truth = solve_on_grid(flat_grid, callable_note_on_grid()).price;
  const Row poor = only_row(callable_note, {.paths = 1 << 17, .training_paths = 2, .upper_bound = true});
  ASSERT_TRUE(poor.lower_bound);
  EXPECT_GT(poor.price, row.price + 0.05);
  EXPECT_LT(poor.lower_bound->value, truth + 3 * poor.lower_bound->std_error);
}

TEST(Rights, ACalledNoteStopsWalking) {
  const Job job = read_job(source_file("bench/jobs/note_callable.yaml"), {.training_paths = 256});
  Processors processors({.device = Device::cpu});
  Progress unwatched;
  lockstep::Run run;
  Usage usage = {unwatched, run};
  const Rule rule = processors.find_rule(job.book().trades[0], job.book().market, usage);
  const Plan plan = plan_group({{{0}}}, job.book(), &rule);
  EXPECT_EQ(plan.batch().segments(), 12);
  EXPECT_EQ(plan.batch().ending_states.size(), 1);
}

TEST(Rights, OffersAtOneTimeAreDecidedInTheirOrder) {
  for (const bool holder_is_first : {true, false}) {
    const auto decide = [=](std::size_t date, double price, Values values) {
      if (date == 3) return void(values[0] = std::max(price, 100.0));
      values[0] =
          holder_is_first ? std::max(price, std::min(112.0, values[0])) : std::min(112.0, std::max(price, values[0]));
    };
    const char* offers =
        holder_is_first ? "holder may take spot(); issuer may pay 112" : "issuer may pay 112; holder may take spot()";
    const Row row = only_row(fmt::format(
        "{{type: script, events: [{{at: [0.25, 0.5, 0.75], do: {}}}, {{at: 1, do: 'pay max(spot(), 100)'}}]}}",
        offers));
    EXPECT_TRUE(is_worth(row, solve_on_grid(flat_grid, {quarters(4), decide}).price, 0.05, 0.01)) << offers;
  }
}

TEST(Rights, ARuleSeesARunningAverage) {
  // On the second date the holder knows the first price, and holding on is then worth a call.
  const auto density = [](double z) { return std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi); };
  const auto grown = [](double price, double z) { return price * std::exp(flat.drift() + flat.vol * z); };
  const auto given_first = [&](double z) {
    const double first = grown(100, z);
    const auto decided = [&](double w) {
      const double second = grown(first, w);
      const double held = Flat{.spot = second}.vanilla(std::max(330 - first - second, 1e-9), 1) / 3 +
                          flat.discount(1) * std::max(first + second - 330, 0.0) / 3;
      return density(w) * std::max((first + second) / 2 - 110, held);
    };
    return density(z) * integrate(decided, -7, 7, 600);
  };
  const Row row = only_row(
      "{type: script, state: {total: 0}, events: [{at: [1, 2, 3], do: total += spot()}, "
      "{at: 2, do: holder may take total / 2 - 110}, {at: 3, do: 'pay max(total / 3 - 110, 0)'}]}");
  EXPECT_TRUE(is_worth(row, flat.discount(2) * integrate(given_first, -7, 7, 600), 0.07, 0.01));
}

TEST(Rights, AScriptThatIsAPutHasTheBuiltInsRuleAndPrice) {
  const std::vector<Row> rows = rows_of(
      one_asset_job(
          "{type: bermudan, option: put, strike: 110, expiry: 1, exercise: {count: 4}},"
          "{type: script, events: [{at: {count: 4, end: 1}, do: 'holder may take max(110 - spot(), 0)'}]},"
          "{type: script, initial: 100, events: [{at: [0.25, 0.5, 0.75], do: holder may take 3 * (1.1 - spot())}, "
          "{at: 1, do: 'pay 3 * max(0, 1.1 - spot())'}]},"
          "{type: script, events: [{at: {count: 4, end: 1}, do: 'issuer may pay -max(110 - spot(), 0)'}]},"
          "{type: script, events: [{at: {count: 4, end: 1}, do: 'holder may take min(110 - spot(), 15)'}]}"),
      {.paths = 1 << 16, .control_variate = true, .training_paths = 1 << 15});
  EXPECT_EQ(rows[1].price, rows[0].price);
  EXPECT_NEAR(rows[2].price, 0.03 * rows[0].price, 1e-6);
  EXPECT_TRUE(is_worth(rows[3], -rows[0].price, 0.06, 0.02));
  const auto capped = [](std::size_t, double price, Values values) {
    values[0] = std::max(values[0], std::min(110 - price, 15.0));
  };
  EXPECT_TRUE(is_worth(rows[4], solve_on_grid(flat_grid, {quarters(4), capped}).price, 0.03, 0.02));
}

TEST(Rights, PastOffersWereDeclinedAndTodaysMayBeTaken) {
  const auto row_with = [](std::string_view events) {
    return only_row(fmt::format("{{type: script, events: [{}, {{at: 1, do: pay spot()}}]}}", events), quick,
                    "greeks: [delta]");
  };
  const double held = 100 * std::exp(-flat.yield);
  EXPECT_TRUE(is_worth(row_with("{at: -1, do: holder may take 2 * spot()}"), held, 0.1));
  const Row declined = row_with("{at: 0, do: pay 1; issuer may pay 120; pay 2}");
  EXPECT_TRUE(is_worth(declined, held + 3, 0.1));
  EXPECT_EQ(declined.exercise.at(0).probability, 0);
  const Row taken = row_with("{at: 0, do: pay 1; issuer may pay 0.9 * spot(); pay 2}");
  EXPECT_TRUE(is_worth(taken, 91, 0));
  EXPECT_EQ(taken.exercise.at(0).probability, 1);
  EXPECT_TRUE(is_near(greek_of(taken, Greek::delta, "A"), 0.9, 0, 1e-6));
  const Row at_its_level = row_with("{at: 0, do: if spot() >= 100 then holder may take 2 * spot() end}");
  EXPECT_TRUE(is_near(greek_of(at_its_level, Greek::delta, "A"), 2, 0, 1e-6));
  EXPECT_TRUE(is_worth(only_row("{type: script, events: [{at: [1, 2], do: pay 5; issuer may pay 3}]}"),
                       8 * flat.discount(1), 0, 1e-12));
}

TEST(Rights, AnExplainedPathPaysNothingAfterItsEnd) {
  const Job job = parse(one_asset_job(callable_note), {.paths = 64, .training_paths = 4096});
  Engine engine({.device = Device::cpu});
  double mean = 0;
  double calls = 0;
  for (std::uint64_t path = 0; path < 64; ++path) {
    const Explanation explained = engine.explain(job, std::nullopt, path);
    double paid = 0;
    for (const Explanation::CashFlow& flow : explained.cash_flows) paid += flow.amount * flow.discount;
    EXPECT_NEAR(paid, explained.value, 1e-10);
    for (const Explanation::Decision& decision : explained.decisions) {
      EXPECT_EQ(decision.party, Party::issuer);
      EXPECT_EQ(decision.exercised, decision.continuation > decision.intrinsic);
    }
    mean += explained.value / 64;
    calls += explained.decisions.back().exercised ? 1.0 / 64 : 0;
  }
  const Row row = engine.price(job).rows[0];
  EXPECT_NEAR(mean, row.price, 1e-10);
  const auto add = [](double sum, const Chance& chance) { return sum + chance.probability; };
  EXPECT_EQ(calls, std::accumulate(row.exercise.begin(), row.exercise.end(), 0.0, add));
}

TEST(Rights, ATouchComesBeforeAnExercise) {
  for (const bool knocks_in : {false, true}) {
    const auto decide = [=](std::size_t date, double price, Values values) {
      if (date == 3) values[knocks_in ? 0 : 1] = 1;
      values[knocks_in ? 1 : 0] = std::max(values[knocks_in ? 1 : 0], 105 - price);
      if (price <= 85) values[0] = values[1];
    };
    const Row row = only_row(fmt::format(
        "{{type: barrier, option: put, strike: 105, expiry: 1, knock: {}, lower: 85, monitoring: {{count: 4}}, "
        "exercise: {{count: 4}}, rebate: 1, rebate_paid: at_expiry}}",
        knocks_in ? "in" : "out"));
    EXPECT_TRUE(is_worth(row, solve_on_grid(flat_grid, {quarters(4), decide, 2}).price, 0.05, 0.01)) << knocks_in;
  }
}

// Without a dividend, a call is exercised only at the instant before it would knock out.
TEST(Rights, AnAmericanIsExercisedJustBeforeItKnocksOut) {
  const std::string terms =
      "type: barrier, option: call, strike: 90, expiry: 0.5, knock: out, upper: 110, monitoring: continuous";
  const std::vector<Row> rows =
      rows_of(one_asset_job(fmt::format("{{{0}, exercise: american}}, {{{0}, rebate: 20, rebate_paid: at_hit}}", terms),
                            "model: {type: black_scholes, vol: 25%}") +
                  "\ngreeks: [delta]",
              {.paths = 1 << 17, .steps_per_year = 50, .training_paths = 1 << 14});
  EXPECT_TRUE(is_worth(rows[0], rows[1].price, 0.04, 0.1));
  const double delta = greek_of(rows[1], Greek::delta, "A").value;
  EXPECT_TRUE(is_near(greek_of(rows[0], Greek::delta, "A"), delta, 0.02, 0.01));
}

TEST(Rights, ADrawnTouchCountsInTheInputs) {
  const Row row = only_row(
      "{type: barrier, option: put, strike: 105, expiry: 0.5, knock: out, lower: 80, monitoring: continuous, "
      "exercise: {count: 5}}",
      quick, "greeks: [delta, inputs]");
  EXPECT_TRUE(is_near(greek_of(row, Greek::inputs, "market.assets.A.spot"), greek_of(row, Greek::delta, "A").value,
                      0.02, 0.01));
}

TEST(Rights, WithOneDateLeftAPathsStateDoesNotReachTheRule) {
  const std::string put =
      "type: barrier, option: put, strike: 100, expiry: 0.5, knock: out, lower: 80, monitoring: continuous";
  const std::vector<Row> rows =
      rows_of(one_asset_job(fmt::format("{{{0}}}, {{{0}, exercise: [0.5]}}, {{{0}, exercise: [0, 0.5]}}", put)) +
                  "\ngreeks: [delta]",
              quick);
  for (const std::size_t i : {1, 2}) {
    EXPECT_TRUE(is_worth(rows[i], rows[0].price, 0.02, 0.02));
    EXPECT_TRUE(
        is_near(greek_of(rows[i], Greek::delta, "A"), greek_of(rows[0], Greek::delta, "A").value, 0.005, 0.002));
  }
}

TEST(Rights, AHopelessOfferIsAsGoodAsNone) {
  const auto row_with = [](const char* statements) {
    return only_row(fmt::format(
        "{{type: script, events: [{{at: [0.25, 0.5], do: '{}'}}, {{at: 1, do: pay spot() / 10 - 9}}]}}", statements));
  };
  EXPECT_NEAR(row_with("x = -1e14; if spot() < 95 then x = 110 - spot() end; holder may take x").price,
              row_with("if spot() < 95 then holder may take 110 - spot() end").price, 1e-3);
}

TEST(Rights, TheLastOfferIsStillOwedAndAKnockedOutOptionIsNotSimulated) {
  const std::vector<Row> rows = rows_of(
      one_asset_job("{type: script, events: [{at: [-1, -0.5], payment: [-1, 1], do: holder may take 110 - spot()}]},"
                    "{type: barrier, option: put, strike: 105, start: -1, expiry: 1, knock: out, lower: 95, "
                    "monitoring: continuous, exercise: {count: 4}}",
                    std::string(flat_asset) + ", fixings: {-0.5: 90}"),
      quick);
  EXPECT_TRUE(is_worth(rows[0], 20 * flat.discount(1), 0, 1e-12));
  EXPECT_TRUE(is_worth(rows[1], 0, 0));
  EXPECT_THAT(rows[1].warnings, testing::IsEmpty());
}

TEST(Rights, OnlyAOneSidedRightHasItsOtherBound) {
  const Row row = only_row("{type: script, events: [{at: [0.5, 1], do: holder may take spot(); issuer may pay 120}]}",
                           {.paths = 1000, .training_paths = 1000, .upper_bound = true});
  EXPECT_FALSE(row.upper_bound);
  EXPECT_THAT(row.warnings, testing::Contains(HasSubstr("both the holder and the issuer")));
}

}  // namespace
}  // namespace lockstep::test
