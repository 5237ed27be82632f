// FX smiles by delta, against the definitions of each convention.
#include "tests/support/quotes.hpp"

namespace lockstep::test {
namespace {

constexpr double fx_expiry = 2;
const Quote fx_row = {.expiry = fx_expiry, .atm = 0.16, .rr25 = -0.05, .bf25 = 0.004, .rr10 = -0.095, .bf10 = 0.018};

double fx_delta(Quotes::Delta kind, double strike, double vol, double sign) {
  const double forward = flat.forward(fx_expiry);
  const double deviation = vol * std::sqrt(fx_expiry);
  const double d1 = std::log(forward / strike) / deviation + deviation / 2;
  const bool has_premium = kind == Quotes::Delta::spot_premium || kind == Quotes::Delta::forward_premium;
  const bool is_spot = kind == Quotes::Delta::spot || kind == Quotes::Delta::spot_premium;
  return sign * (is_spot ? std::exp(-flat.yield * fx_expiry) : 1) *
         (has_premium ? strike / forward * phi(sign * (d1 - deviation)) : phi(sign * d1));
}

struct Pillar {
  double strike, vol;
};

std::map<std::string, Pillar> pillars_of(Quotes::Delta kind, Quotes::Strangle strangle) {
  std::map<std::string, Pillar> pillars;
  for (const FittedQuote& quote :
       calibrate(quoted_asset(LocalVol{}, {.rows = {fx_row}, .delta = kind, .strangle = strangle})).quotes) {
    pillars[quote.pillar] = {quote.strike.value_or(0), quote.market_vol};
    EXPECT_NEAR(quote.model_vol, quote.market_vol, 3e-4) << quote.pillar;
  }
  return pillars;
}

TEST(FxQuotes, PillarsHaveTheirDeltasAndStranglesTheirPrices) {
  using enum Quotes::Delta;
  for (const Quotes::Delta kind : {spot, forward, spot_premium, forward_premium}) {
    for (const Quotes::Strangle strangle : {Quotes::Strangle::smile, Quotes::Strangle::market}) {
      const std::map<std::string, Pillar> pillars = pillars_of(kind, strangle);
      const Pillar atm = pillars.at("atm");
      EXPECT_NEAR(fx_delta(kind, atm.strike, 0.16, 1) + fx_delta(kind, atm.strike, 0.16, -1), 0, 1e-10);
      for (const auto& [delta, reversal, butterfly] : {std::tuple(25, -0.05, 0.004), {10, -0.095, 0.018}}) {
        const auto at = [&, delta = delta](std::string_view name) {
          return pillars.at(fmt::format("{} {}", delta, name));
        };
        EXPECT_NEAR(fx_delta(kind, at("call").strike, at("call").vol, 1), delta / 100.0, 1e-9);
        EXPECT_NEAR(fx_delta(kind, at("put").strike, at("put").vol, -1), -delta / 100.0, 1e-9);
        EXPECT_NEAR(at("call").vol - at("put").vol, reversal, 1e-12);
        const double vol = 0.16 + butterfly;
        if (strangle == Quotes::Strangle::smile) {
          EXPECT_NEAR((at("call").vol + at("put").vol) / 2, vol, 1e-12);
          continue;
        }
        double excess = 0;
        for (const auto& [leg, sign] : {std::pair(at("strangle call"), 1.0), {at("strangle put"), -1.0}}) {
          EXPECT_NEAR(fx_delta(kind, leg.strike, vol, sign), sign * delta / 100, 1e-9);
          excess += Flat{.vol = leg.vol}.vanilla(leg.strike, fx_expiry, sign) -
                    Flat{.vol = vol}.vanilla(leg.strike, fx_expiry, sign);
        }
        EXPECT_NEAR(excess, 0, 1e-8);
      }
    }
  }
}

TEST(FxQuotes, ASteepSmileHasItsStrangles) {
  const Quote steep = {
      .expiry = 1.0, .atm = 0.1595, .rr25 = -0.0955, .bf25 = 0.00175, .rr10 = -0.18855, .bf10 = 0.05726};
  const Quotes quotes = {.rows = {steep}, .delta = Quotes::Delta::spot_premium, .strangle = Quotes::Strangle::market};
  EXPECT_LT(calibrate(quoted_asset(LocalVol{}, quotes)).rms_error, 0.003);
}

TEST(FxQuotes, NoConventionIsGuessed) {
  const auto faults = [](std::string_view keys) {
    return faults_of(one_asset_job("", fmt::format("model: {{type: local_vol}}, quotes: {{{}}}", keys)));
  };
  EXPECT_THAT(faults("rows: [{expiry: 1, atm: 10%, rr25: 1%, bf25: 0.2%}]"),
              testing::AllOf(testing::HasSubstr("delta: is required"), testing::HasSubstr("strangle: is required")));
  EXPECT_THAT(faults("delta: spot, strangle: smile, rows: [{expiry: 1, atm: 10%, rr25: 1.0, bf25: 0.2%}]"),
              testing::HasSubstr("check their units"));
  EXPECT_THAT(faults("delta: spot, strangle: smile, rows: [&row {expiry: 1, atm: 10%, rr25: 0, bf25: 0}, *row]"),
              testing::HasSubstr("has an FX smile already"));
}

}  // namespace
}  // namespace lockstep::test
