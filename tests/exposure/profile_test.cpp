// Profiles, CVAs and their Greeks against closed forms, and against what must hold of any value.
#include "tests/support/closed_forms.hpp"
#include "tests/support/currency_markets.hpp"
#include "tests/support/netting.hpp"

namespace lockstep::test {
namespace {

constexpr const char* netted_forward = "{type: script, events: [{at: 2, do: pay spot() - 104}], netting_set: S}";
constexpr double normal_95 = 1.6448536269514722;

// Of that forward, discounted. `sign` is -1 for the ENE.
double forward_exposure(const Flat& market, double time, double sign = 1) {
  return market.discount(2) * black(market.forward(2), 104, market.vol * market.vol * std::max(time, 1e-12), sign);
}

double forward_cva(const Flat& market, double hazard = 0.02, double sign = 1) {
  double cva = 0;
  for (int step = 0; step < 8; ++step) {
    const double chance = std::exp(-hazard * step / 4) - std::exp(-hazard * (step + 1) / 4);
    cva += 0.6 * chance *
           (forward_exposure(market, step / 4.0, sign) + forward_exposure(market, (step + 1) / 4.0, sign)) / 2;
  }
  return cva;
}

TEST(Exposure, ACallsDiscountedEeIsItsPriceAndItsPfeItsValueAtTheSpotsQuantile) {
  const std::string scripted = "{type: script, events: [{at: 2, do: 'pay max(spot() - 100, 0)'}], netting_set: S}";
  for (const std::string& trade : {std::string(netted_call), scripted}) {
    const Exposure set = set_of(one_asset_job(trade) + exposure_keys("[0.5, 1.5]"));
    EXPECT_EQ(set.trades[0].fit.has_value(), trade == scripted);
    for (const ExposurePoint& point : set.profile) {
      const Flat high = {.spot =
                             100 * std::exp(flat.drift() * point.time + normal_95 * flat.vol * std::sqrt(point.time))};
      EXPECT_TRUE(is_near(point.discounted_ee, flat.vanilla(100, 2), 0.15));
      EXPECT_TRUE(is_near(point.pfe[0], high.vanilla(100, 2 - point.time), 0.6, trade == scripted ? 0.5 : 0));
      EXPECT_EQ(point.ene.value, 0);
    }
  }
}

TEST(Exposure, AForwardsCvaDvaAndGreeks) {
  const Exposure set =
      set_of(one_asset_job(netted_forward) +
                 exposure_keys("{count: 8, end: 2}", ", own: {hazard: 1%, recovery: 40%}, greeks: all"),
             {.paths = 262'144});
  EXPECT_TRUE(is_near(set.cva, forward_cva(flat), 0.002));
  EXPECT_TRUE(is_near(set.dva, forward_cva(flat, 0.01, -1), 0.001));
  double eepe = 0;
  for (const double time : {0.25, 0.5, 0.75, 1.0}) eepe += forward_exposure(flat, time) / flat.discount(time) / 4;
  EXPECT_TRUE(is_near(set.eepe, eepe, 0.08));
  const auto slope = [](double Flat::*input) {
    Flat up;
    up.*input += 1e-6;
    return (forward_cva(up) - forward_cva(flat)) / 1e-6;
  };
  const std::array slopes = {slope(&Flat::spot), slope(&Flat::vol), slope(&Flat::rate),
                             (forward_cva(flat, 0.020001) - forward_cva(flat)) / 1e-6};
  ASSERT_EQ(set.greeks.size(), slopes.size());
  for (std::size_t i = 0; i < slopes.size(); ++i)
    EXPECT_TRUE(is_near({set.greeks[i].value, set.greeks[i].std_error}, slopes.at(i), 0.02 * slopes.at(i))) << i;
}

TEST(Exposure, AKnockedOutPathIsWorthNothing) {
  const Exposure set =
      set_of(one_asset_job("{type: barrier, option: call, strike: 90, expiry: 1, knock: out, lower: 90, upper: 130, "
                           "monitoring: continuous, netting_set: S}") +
             exposure_keys("[0.25, 0.75]", ", quantiles: [50%, 95%]"));
  const double value = flat.knock_out(90, 130, 1, [](double price) { return price - 90; });
  for (const ExposurePoint& point : set.profile) EXPECT_TRUE(is_near(point.discounted_ee, value, 0.03));
  EXPECT_GT(set.profile[0].pfe[0].value, 0);
  EXPECT_EQ(set.profile[1].pfe[0].value, 0);
  EXPECT_GT(set.profile[1].pfe[1].value, 4 * value);
}

TEST(Exposure, CollateralLeavesTheThresholdAndTheMoveOverTheMarginPeriod) {
  const auto profile_with = [](std::string_view collateral) {
    return set_of(one_asset_job("{type: forward, strike: 104, expiry: 2, netting_set: S}") +
                  exposure_keys("[1]", "", fmt::format(", collateral: {{{}}}", collateral)))
        .profile[0];
  };
  const ExposurePoint one_way = profile_with("threshold: 5, own_threshold: none");
  const double beyond = flat.discount(2) * black(flat.forward(2), 104 + 5 / flat.discount(1), flat.vol * flat.vol);
  EXPECT_TRUE(is_near(one_way.discounted_ee, forward_exposure(flat, 1) - beyond, 0.02));
  EXPECT_TRUE(is_near(one_way.discounted_ene, forward_exposure(flat, 1, -1), 0.07));
  EXPECT_EQ(one_way.pfe[0].value, 5);

  const auto move_given = [](double normal) {
    const double spot = 100 * std::exp(flat.drift() * 0.9 + flat.vol * std::sqrt(0.9) * normal);
    const double held = flat.discount(1.1) * (Flat{.spot = spot}.forward(1.1) - 104);
    const double call =
        black(Flat{.spot = spot}.forward(1.1), 104 + held / flat.discount(1), flat.vol * flat.vol * 0.1);
    return flat.discount(1) * call * std::exp(-normal * normal / 2) / std::sqrt(2 * std::numbers::pi);
  };
  EXPECT_TRUE(is_near(profile_with("margin_period: 0.1").ee, integrate(move_given, -7, 7), 0.03));
}

TEST(Exposure, WhatIsFixedCountsUntilItIsPaid) {
  const std::string job = one_asset_job(
      "{type: script, events: [{at: 0.5, payment: [1], do: pay spot()}, {at: 1.5, do: pay -7}], netting_set: S}");
  const double later = -7 * flat.discount(1.5);
  const Exposure counted = set_of(job + exposure_keys("[0.75, 1, 1.5, 2]"));
  const Exposure gone = set_of(job + exposure_keys("[0.75, 1, 1.5, 2]", ", payments_on_date: gone"));
  for (const ExposurePoint& point : {counted.profile[0], counted.profile[1], gone.profile[0]})
    EXPECT_TRUE(is_near(net_value(point), flat.forward(0.5) * flat.discount(1) + later, 0.1));
  for (const ExposurePoint& point : {counted.profile[2], gone.profile[1]})
    EXPECT_NEAR(net_value(point).value, later, 1e-9);
  for (const ExposurePoint& point : {counted.profile[3], gone.profile[2]}) EXPECT_EQ(net_value(point).value, 0);
  EXPECT_EQ(counted.cva.value, gone.cva.value);
}

TEST(Exposure, AnOptionThatIsExercisedTodayLeavesNothing) {
  const Exposure set = set_of(one_asset_job("{type: american, option: put, strike: 300, expiry: 1, netting_set: S}") +
                              exposure_keys("[0, 0.5]"));
  EXPECT_NEAR(set.profile[0].ee.value, 200, 1e-9);
  EXPECT_EQ(set.profile[1].ee.value, 0);
}

// Before anything is paid, by a formula or by a fit alone, in any currency and under random rates.
TEST(Exposure, TheDiscountedValueIsAMartingale) {
  const std::string legs =
      "legs: [{notional: -100, rate: 2%, periods: {count: 2, start: 3, end: 5}}, "
      "{notional: 100, rate: floating, periods: {count: 2, start: 3, end: 5}}]";
  const std::string option = "option: call, expiry: 4, ";
  const std::vector<std::string> trades = {
      "type: european, " + option + "strike: 100, underlying: SAP",
      "type: european, " + option + "strike: 100, underlying: SAP, currency: JPY, conversion: quanto",
      "type: european, " + option + "strike: 120, underlying: SAP, currency: USD, conversion: composite",
      "type: digital, " + option + "strike: 150, underlying: {fx: [EUR, JPY]}, payment: 5",
      "type: asian, " + option + "strike: 100, underlying: SAP, fixings: {count: 4}",
      "type: swap, currency: EUR, " + legs,
      "type: cap, currency: EUR, notional: 100, strike: 1%, periods: {count: 4, start: 3, end: 7}",
      "type: swaption, currency: EUR, exercise: [3], " + legs,
      "type: swaption, currency: JPY, exercise: [3, 4], " + legs};
  for (unsigned seed = 0; seed < 4; ++seed) {
    for (const std::string& trade : trades) {
      const std::string job = CurrencyMarket(seed).text({trade + ", netting_set: S"}, "",
                                                        exposure_keys("[0, 1.5, 3.5]", "", idle_collateral));
      const Exposure set = set_of(job, {.paths = 32'768, .seed = seed, .training_paths = 32'768});
      const double noise = 3.5 * set.value.std_error + 1e-9;
      for (const ExposurePoint& point : set.profile)
        EXPECT_TRUE(is_near(net_value(point), set.value.value, 0.03 * std::abs(set.value.value) + 0.03, noise))
            << job << point.time;
    }
  }
}

TEST(Exposure, AFormulaAndARegressionGiveTheSameQuantiles) {
  for (unsigned seed = 0; seed < 2; ++seed) {
    const auto pfe_of = [&](const std::string& trade) {
      return set_of(
                 CurrencyMarket(seed).text({trade + ", underlying: SAP, netting_set: S"}, "", exposure_keys("[2.5]")))
          .profile[0]
          .pfe[0];
    };
    const Figure exact = pfe_of("type: european, option: put, strike: 100, expiry: 4");
    EXPECT_TRUE(is_near(pfe_of("type: script, events: [{at: 4, do: 'pay max(100 - spot(), 0)'}]"), exact.value, 0.4,
                        0.01 * exact.value));
  }
}

TEST(Exposure, ASwaptionThatIsSureToBeExercisedIsItsSwap) {
  const auto profile_of = [](const std::string& terms) {
    return set_of(CurrencyMarket(3).text(
                      {terms +
                       ", netting_set: S, legs: [{notional: 100, rate: 30%, periods: {count: 4, start: 1, end: 5}}, "
                       "{notional: -100, rate: floating, periods: {count: 8, start: 1, end: 5}}]"},
                      "", exposure_keys("[0.5, 1, 2.2, 3, 4.9]")))
        .profile;
  };
  const std::vector<ExposurePoint> swap = profile_of("type: swap");
  for (const char* exercise : {"[1]", "[1, 2, 3]"}) {
    const std::vector<ExposurePoint> swaption = profile_of(fmt::format("type: swaption, exercise: {}", exercise));
    for (std::size_t i = 0; i < swap.size(); ++i) {
      EXPECT_TRUE(is_near(swaption[i].ee, swap[i].ee.value, 0.05, 4 * swap[i].ee.std_error)) << exercise << i;
      EXPECT_TRUE(is_near(swaption[i].pfe[0], swap[i].pfe[0].value, 0.1, 0.002 * swap[i].pfe[0].value))
          << exercise << i;
    }
  }
}

TEST(Exposure, ACapLessAFloorIsItsSwapOnEveryPath) {
  const std::string periods = "periods: {count: 10, end: 5}";
  const std::string option = "netting_set: S, currency: EUR, notional: 100, strike: 2%, " + periods;
  const Exposure set =
      set_of(CurrencyMarket(1).text(
                 {"type: cap, " + option, "type: floor, quantity: -1, " + option,
                  fmt::format("type: swap, netting_set: S, currency: EUR, legs: [{{notional: 100, rate: 2%, {0}}}, "
                              "{{notional: -100, rate: floating, {0}}}]",
                              periods)},
                 "", exposure_keys("[0.3, 1, 2.7, 4.6]")),
             {.paths = 2048});
  for (const ExposurePoint& point : set.profile) EXPECT_LT(point.ee.value + point.ene.value, 1e-7) << point.time;
}

TEST(Exposure, BarriersOnEitherSideAreTouchedByOnePath) {
  const auto touch = [](const char* levels) {
    return fmt::format(
        "{{type: touch, knock: in, {}, monitoring: continuous, expiry: 1, paid: at_expiry, netting_set: S}}", levels);
  };
  // Their sum less 1 is below 0 just where neither is touched.
  const Exposure both =
      set_of(one_asset_job(fmt::format("{}, {}, {{type: script, events: [{{at: 1, do: pay -1}}], netting_set: S}}",
                                       touch("upper: 115"), touch("lower: 87"))) +
             exposure_keys("[1]"));
  const Exposure either = set_of(one_asset_job(touch("upper: 115, lower: 87")) + exposure_keys("[1]"));
  EXPECT_TRUE(is_near(both.profile[0].ene, 1 - either.profile[0].ee.value, 0.002, 3 * either.profile[0].ee.std_error));
}

TEST(Exposure, EepeStartsFromTodaysExposure) {
  const std::string trades = "{type: script, events: [{at: 0.1, do: pay 7}, {at: 1, do: pay 2}], netting_set: S}";
  const Exposure set = set_of(one_asset_job(trades) + exposure_keys("[0.5, 1]"));
  EXPECT_NEAR(set.eepe.value, 7 * flat.discount(0.1) + 2 * flat.discount(1), 1e-9);
}

TEST(Exposure, EqualAndOppositeTradesCancelOnEveryPath) {
  const std::string barrier =
      "type: barrier, option: put, strike: 100, expiry: 1, knock: in, lower: 80, monitoring: continuous, netting_set: "
      "S";
  const Exposure set = set_of(
      one_asset_job(fmt::format("{{{0}}}, {{{0}, quantity: -1}}", barrier)) + exposure_keys("{count: 4, end: 1}"),
      {.paths = 4096});
  for (const ExposurePoint& point : set.profile) EXPECT_EQ(point.ee.value + point.ene.value + point.pfe[0].value, 0);
}

TEST(Exposure, SharesSumToTheCvaAndAreItsDerivatives) {
  const auto set_with = [](std::string_view other, double quantity, std::string_view collateral = "") {
    const std::string trades =
        fmt::format("{}, {{type: forward, strike: 90, expiry: 1, netting_set: S, quantity: {}}}", other, quantity);
    return set_of(one_asset_job(trades) + exposure_keys("{count: 8, end: 2}", "", collateral), {.paths = 16'384});
  };
  for (const char* collateral : {"", ", collateral: {threshold: 3, own_threshold: 8, margin_period: 0.1}"}) {
    const Exposure set = set_with(netted_forward, -0.5, collateral);
    EXPECT_NEAR(set.trades[0].cva.value + set.trades[1].cva.value, set.cva.value, 1e-12);
  }
  const double slope =
      (set_with(netted_call, -0.5 * 1.001).cva.value - set_with(netted_call, -0.5 * 0.999).cva.value) / 0.002;
  EXPECT_NEAR(set_with(netted_call, -0.5).trades[1].cva.value, slope, 0.002 * std::abs(slope));
}

}  // namespace
}  // namespace lockstep::test
