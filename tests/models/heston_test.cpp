// Heston, Merton and Bates against their characteristic functions, and at the edges of their parameters.
#include "models/heston/step.hpp"

#include "tests/support/characteristic.hpp"
#include "tests/support/closed_forms.hpp"
#include "tests/support/risk.hpp"

namespace lockstep::test {
namespace {

const Flat no_yield = {.yield = 0};

template <class... Parts>
double true_call(double strike, double time, const Parts&... parts) {
  return no_yield.discount(time) * fourier_call(no_yield.forward(time), strike, characteristic(time, parts...));
}

Row call(const Model& model, double strike, double time, std::uint64_t steps_per_year = 32) {
  return price(Job({.market = {.rate = no_yield.rate, .assets = {{"A", {.spot = 100, .model = model}}}},
                    .simulation = {.paths = 1 << 19, .steps_per_year = steps_per_year},
                    .instruments = {{.terms = European{.strike = strike, .expiry = time}}}}))
      .rows[0];
}

TEST(Heston, MatchesItsCharacteristicFunction) {
  for (const Heston& model :
       {Heston{0.04, 4, 0.25, 1, -0.5}, Heston{0.04, 0.5, 0.04, 1, -0.9}, Heston{0.09, 1, 0.04, 0.6, 0.4},
        Heston{0, 2, 0.09, 0.4, -1}, Heston{0.04, 0, 0.04, 0.3, -0.5}, Heston{0.2, 300, 0.04, 2, -0.7}}) {
    for (const double strike : {80.0, 120.0}) {
      EXPECT_TRUE(is_worth(call(model, strike, 2), true_call(strike, 2, model), 0.09, 0.01)) << "kappa " << model.kappa;
    }
  }
}

TEST(Heston, WithoutVolOfVolIsBlackScholesAtAnyStep) {
  for (const double sigma : {0.0, 1e-200, 1e-9}) {
    for (const double kappa : {0.0, 1e-12, 3.0}) {
      const double variance = 0.04 + 0.05 * (kappa < 1 ? 1 : (1 - std::exp(-kappa)) / kappa);
      EXPECT_TRUE(is_worth(call(Heston{0.09, kappa, 0.04, sigma, -0.7}, 100, 1, 1),
                           no_yield.discount(1) * black(no_yield.forward(1), 100, variance), 0.04));
    }
  }
  EXPECT_TRUE(is_worth(call(Heston{0, 1, 0, 2, -0.7}, 90, 1), 100 - 90 * no_yield.discount(1), 1e-12));
}

TEST(Heston, TheCompensatorsSeriesMeetsItsFormula) {
  for (int k = -100; k <= 100; ++k) {
    const double x = k / 3000.0;
    EXPECT_NEAR(quadratic_compensator(0.01, x), 0.01 / (1 - x) - x / 2 - std::log1p(-x) / 2, 2e-12);
  }
}

TEST(Heston, ItsShortcutsAreAccurate) {
  for (int k = 0; k < 100'000; ++k) {
    const double x = std::ldexp(1 + k / 1e5, k % 1600 - 800);
    ASSERT_NEAR(inverse_root(x) * std::sqrt(x), 1, 1e-13);
    const double z = -0.85 + k * 8.85e-5;
    ASSERT_NEAR(horner(coefficients().normal_hazard, z), -std::log(phi(-z)), 2e-7 * std::exp(z * z / 8));
  }
}

TEST(Jumps, MertonIsExactInOneStepAndBatesAddsThemToHeston) {
  const Heston nearly_flat = {0.04, 1, 0.04, 1e-3, 0};
  for (const Jumps& jumps : {Jumps{0.3, -0.2, 0.15}, Jumps{12, 0.01, 0}, Jumps{500, -0.001, 0.01}}) {
    EXPECT_TRUE(is_worth(call(Merton{{0.2}, jumps}, 95, 1), true_call(95, 1, nearly_flat, jumps), 0.04));
  }
  const Bates bates = {{0.03, 2, 0.05, 0.5, -0.6}, {0.5, -0.1, 0.2}};
  EXPECT_TRUE(is_worth(call(bates, 95, 1), true_call(95, 1, bates.diffusion, bates.jumps), 0.03, 0.005));
}

TEST(Heston, AShortTradeHasNoBias) {
  const Heston model = {0.04, 1.5, 0.04, 1, -0.7};
  for (const double strike : {99.0, 102.0}) {
    const double time = 1 / 365.0;
    const double value = fourier_call(100, strike, characteristic(time, model), 2000);
    const Row row = price(Job({.market = {.rate = 0.0, .assets = {{"A", {.spot = 100, .model = model}}}},
                               .simulation = {.generator = Generator::sobol},
                               .instruments = {{.terms = European{.strike = strike, .expiry = time}}}}))
                        .rows[0];
    EXPECT_TRUE(is_worth(row, value, 1e-3 * value, 5e-4 * value));
  }
}

TEST(Heston, InputsAndGammaWhereTheVarianceLivesNearZero) {
  for (const Heston& model : {Heston{0.04, 0, 0.04, 0.5, -0.7}, Heston{0.04, 2, 0, 0.5, -0.7},
                              Heston{0.04, 0.5, 0.04, 1, -0.9}, Heston{0.04, 0, 0.04, 0.3, 1}}) {
    const Row row = price(Job({.market = {.rate = no_yield.rate, .assets = {{"A", {.spot = 100, .model = model}}}},
                               .simulation = {.paths = 1 << 17, .steps_per_year = 64},
                               .instruments = {{.terms = European{.strike = 100, .expiry = 1.0}}},
                               .greeks = {Greek::gamma, Greek::inputs}}))
                        .rows[0];
    const double value = true_call(100, 1, model);
    const double slope = (true_call(100.5, 1, model) - true_call(99.5, 1, model));
    EXPECT_TRUE(is_near(greek_of(row, Greek::inputs, "market.assets.A.spot"), value / 100 - slope, 0.003, 0.003));
    const double gamma = (true_call(100.5, 1, model) - 2 * value + true_call(99.5, 1, model)) / 0.25;
    // With a correlation of 1 the price has an atom, and the integral then rings.
    EXPECT_TRUE(model.rho == 1 || is_near(greek_of(row, Greek::gamma, "A"), gamma, 0.05 * gamma, 0.02 * gamma));
    for (const auto& [key, number] : {std::pair("v0", &Heston::v0),
                                      {"kappa", &Heston::kappa},
                                      {"theta", &Heston::theta},
                                      {"sigma", &Heston::sigma}}) {
      Heston moved = model;
      moved.*number += 1e-5;
      const double truth = (true_call(100, 1, moved) - value) / 1e-5;
      EXPECT_TRUE(is_near(greek_of(row, Greek::inputs, fmt::format("market.assets.A.model.{}", key)), truth,
                          0.06 * std::abs(truth) + 0.15, 0.015 * std::abs(truth)))
          << model.kappa << ' ' << model.theta;
    }
  }
}

}  // namespace
}  // namespace lockstep::test
