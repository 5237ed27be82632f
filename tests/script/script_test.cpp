// The script language: what statements mean, and where their faults are reported.
#include "engine/cuda/source.hpp"
#include "tests/support/known_jobs.hpp"

namespace lockstep::test {
namespace {

using testing::HasSubstr;

// The price stays at 100, and nothing is discounted. The statements start on line 7, in column 11.
std::string job_of(std::string statements, std::string_view at = "[1]") {
  for (std::size_t i = 0; (i = statements.find('\n', i)) != std::string::npos; ++i) statements.insert(i + 1, 10, ' ');
  return fmt::format(R"(market: {{rate: 0, assets: {{A: {{spot: 100, model: {{type: black_scholes, vol: 0}}}}}}}}
instruments:
  - type: script
    state: {{x: 2, y: 3}}
    events:
      - do: |
          {}
        at: {}
)",
                     statements, at);
}

Row row_of(const std::string& statements, std::string_view at = "[1]") {
  return rows_of(job_of(statements, at), {.paths = 2})[0];
}

TEST(Script, ExpressionsMeanWhatTheyDoInMathematics) {
  const std::vector<std::pair<std::string, double>> cases = {
      {"1 + x * y - 8 / 2 / x", 5},
      {"-x - -y", 1},
      {"1_000 * 2.5% + .5 + 1e-1", 25.6},
      {"min(x, y, 1) + MAX(x, y)", 4},
      {"abs(-x) + sqrt(8 * x) + log(exp(y))", 9},
      {"pow(-x, y) + pow(-x, x) + pow(x, -2) + pow(4, 1 / x)", -1.75},
      {"pow(0, x - 2) + pow(0, x)", 1},
      {"(x < y) + (x >= y) + (x == 2) + (x != 2)", 2},
      {"x and y", 1},
      {"0 or y", 1},
      {"not x > y and y > 5 or x", 1},
      {"(x +\n y) *\n 2  # a comment", 10},
      {"time + spot('A')", 101}};
  for (const auto& [text, value] : cases) {
    // On the host alone, and then on paths.
    EXPECT_TRUE(is_worth(row_of("pay " + text), value, 0)) << text;
    EXPECT_TRUE(is_worth(row_of("x = spot() / 50; pay " + text), value, 0)) << text;
  }
}

TEST(Script, BranchesAndStateCarryOverEvents) {
  EXPECT_TRUE(is_worth(row_of("t = x; x = y; y = t; pay 10 * x + y + 0 * spot()", "[1, 2, 3]"), 32 + 23 + 32, 0));
  EXPECT_TRUE(
      is_worth(row_of("if spot() > 50 * x then\n  d = 1\nelse\n  if x > 1 then pay 7 end\n  d = -1\nend\nx += d; pay x",
                      "[1, 2]"),
               10, 0));
  EXPECT_TRUE(is_worth(row_of("x *= 2; pay x", "[-1, 0, 1]"), 8 + 16, 0));
  EXPECT_EQ(row_of("pay 1", "[-1]").status, Status::expired);
}

TEST(Script, NeedsNoFixingAfterATouch) {
  const std::string script =
      "{type: script, state: {x: 1}, events: [{at: [-0.5, -0.25], do: if spot() < 95 then x = 0 end}, {at: 0, do: pay "
      "1 + x}]}";
  EXPECT_TRUE(is_worth(rows_of(one_asset_job(script, fmt::format("fixings: {{-0.5: 90}}, {}", flat_asset)))[0], 1, 0));
  EXPECT_THAT(faults_of(one_asset_job(script, fmt::format("fixings: {{-0.5: 99}}, {}", flat_asset))),
              HasSubstr("fixing of A at time -0.25"));
}

TEST(Script, OnlyWhatRunsCanBeUndefined) {
  EXPECT_TRUE(is_worth(row_of("d = spot() - 100; if d > 0 and log(d) > 1 then pay 1 / d else pay 5 end"), 5, 0));
  for (const auto& [text, cause] : {std::pair("pay max(0, log(spot() - 100))", "log of"),
                                    {"pay 1 / (spot() - 100) > 0", "divides by 0"},
                                    {"pay sqrt(-spot())", "square root"},
                                    {"pay pow(-spot(), 0.5)", "power"},
                                    {"pay exp(10 * spot())", "overflows"}}) {
    EXPECT_THAT(JobError(row_of(text).faults).what(), HasSubstr(cause));
  }
}

TEST(Script, AFaultPointsAtItsLineAndColumn) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"x += 1\npay  z", "8:16", "unknown name \"z\""},
      {"pay 1 +", "7:17", "the end of the"},
      {"if x then pay 1", "7:11", "no end"},
      {"if x = 1 then pay 1 end", "7:16", "=="},
      {"pay x ^ 2", "7:17", "pow"},
      {"pay 1 < x < 3", "7:21", "chain"},
      {"pay mx(1, 2)", "7:15", "did you mean max"},
      {"pay spot(\"B\")", "7:20", "no asset \"B\""},
      {"X = 1; pay x", "7:11", "never read"},
      {"if x then t = 1 end; pay t", "7:36", "no value unless"},
      {"pay 1 pay 2", "7:17", "semicolon"},
      {"pay 1,5", "7:16", "not \",\""},
      {"pay x / 0", "7:17", "divides by 0"},
      {"pay " + std::string(60, '(') + "1", "7:66", "nest at most 50"}};
  for (const auto& [text, where, cause] : cases) {
    EXPECT_THAT(faults_of(job_of(text)),
                testing::AllOf(HasSubstr("job.yaml:" + where + ": instruments[0].events[0].do: "), HasSubstr(cause)));
  }
}

TEST(Script, ItsSizeIsLimited) {
  std::string sum = "pay x";
  while (sum.size() < 60'000) sum += "+x";
  EXPECT_THAT(faults_of(job_of(sum)), HasSubstr("at most 10000 operations"));
  EXPECT_THAT(faults_of(job_of(sum + sum)), HasSubstr("65536 bytes"));
}

TEST(Script, NoNameOrNumberOfTheUsersReachesAKernel) {
  const auto source = [](const std::string& text) {
    return kernel_source(plans_of(parse(job_of(text))).at(0).batch());
  };
  EXPECT_EQ(source("first = spot() * 1.5; pay first - 7"), source("other = spot() * 99; pay other - 0.25 # note"));
}

TEST(Script, ANanIsNeverLost) {
  for (const char* use : {"if n > 0.5 then pay 1 end", "if n then pay 1 end", "pay n == 1", "pay not n",
                          "pay 0 < n or 1", "pay 1 and n", "pay max(n, spot())", "pay min(spot(), n, spot())"}) {
    const std::string overflow = "e = exp(10 * spot()); n = e / (1 + e); ";
    EXPECT_EQ(row_of(overflow + use).status, Status::error) << use;
    EXPECT_EQ(row_of(overflow + "if spot() < 0 then " + use + " end").status, Status::ok) << use;
  }
}

}  // namespace
}  // namespace lockstep::test
