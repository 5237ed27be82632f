// Percentages where amounts are needed, and the other way round, do not pass in silence.
#include "tests/support/jobs.hpp"

namespace lockstep::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

std::vector<std::string> warnings_of(const std::string& terms) {
  return rows_of(one_asset_job("{expiry: 1, " + terms + "}"), {.paths = 2000})[0].warnings;
}

TEST(Units, ALikelySlipGetsAWarning) {
  const std::string note = "type: autocallable, initial: 100, notional: 1, observations: {count: 2}, coupon: 2%, ";
  const std::string cliquet = "type: cliquet, notional: 1, resets: {count: 2}, ";
  struct Slip {
    std::string terms, wrong, right, says;
  };
  for (const auto& [terms, wrong, right, says] : std::vector<Slip>{
           {"type: european, option: call, strike: ", "110%", "110", "strike is 1.1, and the underlying is at 100"},
           {"type: european, option: call, initial: 100, strike: ", "110", "110%", "110% is written 110% or 1.1"},
           {"type: barrier, option: put, strike: 100, knock: out, monitoring: [1], lower: ", "80%", "80",
            "lower is 0.8"},
           {"type: forward_start, option: call, start: 0.5, moneyness: ", "105", "105%", "moneyness is 105"},
           {note + "autocall_level: 1, coupon_level: ", "70", "70%", "coupon_level is 70"},
           {note + "autocall_level: 1, coupon_level: 1, knock_in: ", "{level: 60}", "{level: 0.6}",
            "knock_in.level is 60"},
           {cliquet + "local_cap: ", "4", "4%", "local_cap is 4"},
           {cliquet + "local_floor: ", "-2", "-2%", "local_floor is -2"}}) {
    EXPECT_THAT(warnings_of(terms + wrong), Contains(HasSubstr(says)));
    EXPECT_THAT(warnings_of(terms + right), testing::IsEmpty());
  }
}

TEST(Units, ACashDividendInPercentIsRefused) {
  const std::string asset = std::string(flat_asset) + ", dividends: {0.5: 3%}";
  EXPECT_THAT(faults_of(one_asset_job("{type: european, option: put, strike: 100, expiry: 1}", asset)),
              HasSubstr("amount of cash"));
}

TEST(Units, SoDoesOneInTheMarketOrInATime) {
  const auto warnings = [](const char* rate, const char* asset, const char* expiry) {
    const std::string put = fmt::format("{{type: european, option: put, strike: 100, expiry: {}}}", expiry);
    return rows_of(one_asset_job(put, asset, rate), {.paths = 2000})[0].warnings;
  };
  EXPECT_THAT(warnings("0.9", flat_asset, "1"), Contains(HasSubstr("market.rate is 0.9, or 90%")));
  EXPECT_THAT(warnings("{1: 0.01, 2: 0.5}", flat_asset, "1"), Contains(HasSubstr("market.rate.2 is 0.5")));
  EXPECT_THAT(warnings("1%", "model: {type: black_scholes, vol: 4.5}", "1"),
              Contains(HasSubstr("model.vol is 4.5, or 450%")));
  EXPECT_THAT(warnings("1%", "dividend_yield: 0.8, model: {type: black_scholes, vol: 0.2}", "1"),
              Contains(HasSubstr("dividend_yield is 0.8")));
  EXPECT_THAT(warnings("1%", "model: {type: heston, v0: 4, kappa: 1, theta: 0.04, sigma: 1.5, rho: -0.5}", "1"),
              testing::ElementsAre(HasSubstr("v0 is 4")));
  EXPECT_THAT(warnings("1%", flat_asset, "90"), Contains(HasSubstr("90 days are written 90D")));
  EXPECT_THAT(warnings("1%", flat_asset, "90Y"), testing::IsEmpty());
}

}  // namespace
}  // namespace lockstep::test
