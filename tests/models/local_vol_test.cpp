// Local vol gives back its surface, and reports arbitrage in it.
#include <fmt/format.h>

#include "tests/support/quotes.hpp"

namespace lockstep::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

void expect_quotes_back(const std::vector<Dated>& dividends) {
  const auto forward = [&](double time) {
    double value = flat.forward(time);
    for (const auto& [when, amount] : dividends) {
      const double paid = std::get<double>(when.value);
      if (paid <= time) value -= amount * flat.forward(time) / flat.forward(paid);
    }
    return value;
  };
  Surface surface = {.strikes = {40, 50, 60, 70, 80, 85, 90, 95, 100, 105, 110, 115, 120, 135, 150, 180}};
  JobSpec spec = {.simulation = {.paths = 1 << 20}};
  std::vector<double> vols;
  for (const double time : {0.1, 0.25, 0.5, 1.0, 2.0}) {
    surface.expiries.emplace_back(time);
    std::vector<double>& row = surface.vols.emplace_back();
    for (const double strike : surface.strikes) {
      const double moneyness = std::log(strike / forward(time));
      row.push_back(skewed_vol(time, moneyness));
      if (std::abs(moneyness) > 2 * skewed_vol(time, 0) * std::sqrt(time)) continue;
      spec.instruments.push_back({.terms = European{moneyness < 0 ? Option::put : Option::call, strike, time}});
      vols.push_back(row.back());
    }
  }
  spec.market = {flat.rate, {{"A", {100, flat.yield, LocalVol{surface}, {}, dividends}}}};
  const std::vector<Row> rows = price(Job(spec)).rows;
  double worst = 0;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const auto& terms = std::get<European>(spec.instruments[k].terms);
    const double time = std::get<double>(terms.expiry.value);
    const auto value = [&](double vol) {
      return flat.discount(time) *
             black(forward(time), terms.strike, vol * vol * time, terms.option == Option::call ? 1 : -1);
    };
    const double vol_points = (rows[k].price - value(vols[k])) / (value(vols[k] + 1e-4) - value(vols[k])) / 100;
    EXPECT_LT(std::abs(vol_points), 0.1) << "expiry " << time << ", strike " << terms.strike;
    EXPECT_THAT(rows[k].warnings, testing::IsEmpty());
    worst = std::max(worst, std::abs(vol_points));
  }
  fmt::print("{} quotes, repriced within {:.3f} vol points\n", rows.size(), worst);
}

TEST(LocalVol, RepricesItsQuotes) { expect_quotes_back({}); }
TEST(LocalVol, RepricesItsQuotesWithCashDividends) { expect_quotes_back({{0.2, 1}, {0.7, 2}, {1.0, 1.5}, {1.6, 3}}); }

TEST(LocalVol, RoundingInDenseQuotesIsSmoothedAway) {
  Surface surface = {.expiries = {1.0}, .vols = {{}}};
  for (int strike = 60; strike <= 140; ++strike) {
    surface.strikes.push_back(strike);
    surface.vols[0].push_back(std::round(1000 * skewed_vol(1, std::log(strike / 100.0))) / 1000);
  }
  const Job job({.market = {0.0, {{"A", {.spot = 100, .model = LocalVol{surface}}}}},
                 .instruments = {{.terms = European{Option::put, 80, 1.0}}}});
  EXPECT_TRUE(is_worth(price(job).rows[0], black(100, 80, std::pow(skewed_vol(1, std::log(0.8)), 2), -1), 0.01, 0.005));
}

std::string on_surface(std::string_view vols, std::string_view expiry = "1") {
  return one_asset_job(fmt::format("{{type: european, option: call, strike: 120, expiry: {}}}", expiry),
                       fmt::format("dividend_yield: 2%, model: {{type: local_vol, surface: {{expiries: [6M, 1Y], "
                                   "strikes: [90, 100, 110], vols: {}}}}}",
                                   vols));
}

TEST(LocalVol, AFlatSurfaceIsBlackScholesBeyondItsQuotesToo) {
  const auto rows = rows_of(on_surface("[[25%, 25%, 25%], [25%, 25%, 25%]]", "3, simulation: {steps_per_year: 12}"));
  EXPECT_TRUE(is_worth(rows[0], flat.vanilla(120, 3), 0.03));
}

TEST(LocalVol, ArbitrageIsReportedWithExpiryAndStrike) {
  EXPECT_THAT(JobError(rows_of(on_surface("[[30%, 30%, 30%], [15%, 15%, 15%]]"), {.paths = 1000})[0].faults).what(),
              AllOf(HasSubstr("at expiry 1Y and strike"), HasSubstr("calendar")));
  EXPECT_THAT(rows_of(on_surface("[[20%, 26%, 20%], [25%, 25%, 25%]]"), {.paths = 1000})[0].warnings,
              testing::Contains(AllOf(HasSubstr("at expiry 6M and strike 100"), HasSubstr("butterfly"))));
  EXPECT_THAT(rows_of(on_surface("[[30%, 30%, 30%], [21.2%, 21.2%, 21.2%]]"), {.paths = 1000})[0].warnings,
              testing::Contains(HasSubstr("expiry 1Y and strike 90")));
  EXPECT_THAT(faults_of(on_surface("[[20%, 20%, 20%], [20%, 20%]]")), HasSubstr("a vol for each of the 3 strikes"));
}

}  // namespace
}  // namespace lockstep::test
