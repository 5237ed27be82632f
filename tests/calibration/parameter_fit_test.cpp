// Fourier prices, and the fits of models with a few parameters.
#include "engine/calibration/fourier_prices.hpp"
#include "numerics/complex.hpp"
#include "tests/support/characteristic.hpp"
#include "tests/support/quotes.hpp"

namespace lockstep::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const Bates true_bates = {{0.04, 1.8, 0.06, 0.7, -0.65}, {0.4, -0.15, 0.12}};

template <class... Parts>
VolSurface vols_under(const Parts&... parts) {
  return [=](double time, double moneyness) {
    const double strike = std::exp(moneyness);
    return vol_of_call(fourier_call(1, strike, characteristic(time, parts...)), 1, strike, time);
  };
}

std::vector<double> numbers_of(Model model) {
  const std::vector<FitNumber> numbers = fit_numbers(model);
  std::vector<double> values(numbers.size());
  std::ranges::transform(numbers, values.begin(), [](const FitNumber& number) { return *number.value; });
  return values;
}

TEST(Complex, FunctionsMeetTheStandardLibrarys) {
  for (int i = 0; i < 5000; ++i) {
    const std::complex<double> z = std::polar(std::exp(i % 7 - 4), (i - 2499.5) * std::numbers::pi / 2500);
    const Complex own = {z.real(), z.imag()};
    for (const auto& [found, expected] :
         {std::pair(exp(own), std::exp(z)), {log(own), std::log(z)}, {sqrt(own), std::sqrt(z)}})
      ASSERT_LT(std::abs(std::complex(found.real, found.imaginary) - expected), 1e-14 * (1 + std::abs(expected))) << z;
  }
}

SmileQuotes five_strikes(double time) {
  SmileQuotes smile = {time, {}};
  for (const double deviations : {-3.0, -1.0, 0.0, 0.5, 2.0})
    smile.quotes.push_back({0.2 * deviations * std::sqrt(time), 0.2, 1e-3, 1});
  return smile;
}

TEST(FourierPrices, MeetAPlainIntegral) {
  for (const Heston& heston :
       {true_bates.diffusion, Heston{0.04, 0.3, 0.04, 1, -0.9}, Heston{0.2, 15, 0.07, 3.3, 0.5}}) {
    for (const double time : {0.02, 1.0, 15.0}) {
      const SmileQuotes smile = five_strikes(time);
      const std::vector<FourierPrice> prices = fourier_prices(Bates{heston, true_bates.jumps}, smile, 0, 1e-11);
      for (std::size_t i = 0; i < prices.size(); ++i) {
        const double strike = std::exp(smile.quotes[i].moneyness);
        const double call = fourier_call(1, strike, characteristic(time, heston, true_bates.jumps), 1000);
        EXPECT_NEAR(prices[i].time_value, call - std::max(1 - strike, 0.0), 1e-9) << heston.kappa << " at " << time;
      }
    }
  }
}

TEST(FourierPrices, SlopesAreThoseOfThePrices) {
  const SmileQuotes smile = five_strikes(0.7);
  for (const Model& model : std::vector<Model>{true_bates, Merton{{0.2}, true_bates.jumps}}) {
    const std::vector<FourierPrice> prices = fourier_prices(model, smile, 0, 1e-13);
    for (std::size_t k = 0; k < numbers_of(model).size(); ++k) {
      const auto moved = [&](double by) {
        Model copy = model;
        *fit_numbers(copy)[k].value += by;
        return fourier_prices(copy, smile, 0, 1e-13);
      };
      for (std::size_t i = 0; i < prices.size(); ++i)
        EXPECT_NEAR(prices[i].slopes.at(k), (moved(1e-5)[i].time_value - moved(-1e-5)[i].time_value) / 2e-5, 1e-7) << k;
    }
  }
}

TEST(ParameterFit, FindsTheParametersThatMadeTheQuotes) {
  const auto& [heston, jumps] = true_bates;
  for (const auto& [blank, truth, vols] :
       std::vector<std::tuple<Model, Model, VolSurface>>{{BlackScholes{}, BlackScholes{0.31}, vols_under(0.31)},
                                                         {Merton{}, Merton{{0.18}, jumps}, vols_under(0.18, jumps)},
                                                         {Heston{}, heston, vols_under(heston)},
                                                         {Bates{}, true_bates, vols_under(heston, jumps)}}) {
    const AssetCalibration fit = calibrate(quoted_asset(blank, quotes_of(vols), Fit{}));
    EXPECT_THAT(numbers_of(fit.parameters), testing::Pointwise(testing::DoubleNear(2e-4), numbers_of(truth)));
    EXPECT_LT(fit.max_error, 1e-6);
    EXPECT_THAT(fit.warnings, testing::IsEmpty());
  }
}

TEST(ParameterFit, LeavesWhatIsGivenOrNotListed) {
  const Quotes quotes = quotes_of(skewed_vol);
  const AssetCalibration rest = calibrate(quoted_asset(Heston{.kappa = 1.25, .rho = -0.5}, quotes, Fit{}));
  EXPECT_THAT(rest.fitted, ElementsAre("v0", "theta", "sigma"));
  const Heston found = std::get<Heston>(rest.parameters);
  EXPECT_EQ(std::pair(found.kappa, found.rho), std::pair(1.25, -0.5));

  const Heston start = {found.v0, 1.25, found.theta, 0.1, -0.5};
  const AssetCalibration listed = calibrate(quoted_asset(start, quotes, Fit{{{"sigma"}}}));
  EXPECT_THAT(numbers_of(listed.parameters),
              ElementsAre(found.v0, 1.25, found.theta, testing::DoubleNear(found.sigma, 1e-5), -0.5));
}

TEST(ParameterFit, OneVolIsTheWeightedMean) {
  const Quotes quotes = {
      {{.expiry = 1.0, .strike = 90, .vol = 0.3, .weight = 3}, {.expiry = 2.0, .strike = 110, .vol = 0.2}}};
  const AssetCalibration fit = calibrate(quoted_asset(BlackScholes{}, quotes, Fit{}));
  EXPECT_NEAR(numbers_of(fit.parameters)[0], 0.275, 1e-7);
  EXPECT_NEAR(fit.max_error, 0.075, 1e-7);
}

TEST(ParameterFit, PathsFollowTheFitAndAPoorOneIsAWarning) {
  const Asset asset = quoted_asset(Merton{}, quotes_of(skewed_vol), Fit{});
  const Row row = price(Job(job_on(asset, {put(90, 1)}, {.paths = 4096}))).rows[0];
  const Asset given = {flat.spot, flat.yield, calibrate(asset).parameters};
  EXPECT_EQ(row.price, price(Job(job_on(given, {put(90, 1)}, {.paths = 4096}))).rows[0].price);
  EXPECT_THAT(row.warnings,
              ElementsAre(testing::ContainsRegex("misses its quotes near the money by [0-9.]+ vol points")));
}

TEST(ParameterFit, RefusesWhatItCannotUse) {
  const auto faults = [](std::string_view keys) {
    return faults_of(one_asset_job("{type: european, option: put, strike: 90, expiry: 1}", keys));
  };
  const std::string quotes = ", quotes: [{expiry: 1, strike: 100, vol: 20%}]";
  EXPECT_THAT(faults("dividends: {0.5: 2}, model: {type: heston, fit: all}" + quotes), HasSubstr("cash dividend"));
  EXPECT_EQ(faults("dividends: {1.5: 2}, model: {type: black_scholes, fit: all}" + quotes), "");
  EXPECT_THAT(faults("model: {type: heston, fit: all}"), HasSubstr("quotes: is required"));
  EXPECT_THAT(faults("model: {type: black_scholes, vol: 0.2}" + quotes), HasSubstr("are not used"));
  EXPECT_THAT(faults("model: {type: black_scholes, vol: 0.2, fit: [vols]}" + quotes), HasSubstr("did you mean"));
  EXPECT_THAT(faults("model: {type: local_vol, fit: all}" + quotes), HasSubstr("no parameters"));
}

}  // namespace
}  // namespace lockstep::test
