// Barriers against the density of paths that stay inside, and against the vanilla.
#include "tests/support/closed_forms.hpp"
#include "tests/support/jobs.hpp"

namespace lockstep::test {
namespace {

constexpr double far_below = 10;
constexpr double far_above = 1000;

Row barrier(std::string_view keys, std::string_view asset = flat_asset, std::string_view rate = "5%") {
  return rows_of(one_asset_job(fmt::format("{{type: barrier, option: call, expiry: 1, {}}}", keys), asset, rate))[0];
}

double call(double level) { return std::max(level - 100, 0.0); }

TEST(Barrier, ContinuousHasNoStepBias) {
  const std::string keys = "strike: 100, knock: out, monitoring: continuous, ";
  EXPECT_TRUE(is_worth(barrier(keys + "lower: 95"), flat.knock_out(95, far_above, 1, call), 0.02));
  EXPECT_TRUE(is_worth(barrier(keys + "upper: 130"), flat.knock_out(far_below, 130, 1, call), 0.005));
  EXPECT_TRUE(is_worth(barrier(keys + "lower: 80, upper: 130"), flat.knock_out(80, 130, 1, call), 0.005));
  EXPECT_TRUE(is_worth(barrier(keys + "lower: 92, upper: 112"), flat.knock_out(92, 112, 1, call), 1e-5, 1e-7));
}

TEST(Barrier, InPlusOutIsTheVanilla) {
  for (const std::string keys : {"lower: 90, monitoring: continuous", "lower: 80, upper: 125, monitoring: [1]"}) {
    const double vanilla = rows_of(one_asset_job("{type: european, option: call, strike: 100, expiry: 1}"))[0].price;
    EXPECT_NEAR(barrier("strike: 100, knock: in, " + keys).price + barrier("strike: 100, knock: out, " + keys).price,
                vanilla, 1e-10);
  }
}

TEST(Barrier, DiscreteLooksOnlyAtItsDates) {
  const auto alive = [](double z) {
    const Flat later = {.spot = 100 * std::exp(flat.drift() / 2 + flat.vol * std::sqrt(0.5) * z)};
    return std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi) * later.vanilla(100, 0.5);
  };
  const double lowest = (std::log(1.05) - flat.drift() / 2) / (flat.vol * std::sqrt(0.5));
  EXPECT_TRUE(is_worth(barrier("strike: 100, knock: out, lower: 105, monitoring: [0.5]"),
                       flat.discount(0.5) * integrate(alive, lowest, 10), 0.02));
}

TEST(Barrier, RebatesArePaidWhenTheySay) {
  const std::string keys = "strike: 1e6, lower: 90, monitoring: continuous, rebate: 10, ";
  const double untouched = flat.knock_out(90, far_above, 1, [](double) { return 10; });
  EXPECT_TRUE(is_worth(barrier(keys + "knock: in"), untouched, 0.005));
  EXPECT_TRUE(is_worth(barrier(keys + "knock: out, rebate_paid: at_expiry"), 10 * flat.discount(1) - untouched, 0.005));
  EXPECT_TRUE(is_worth(barrier(keys + "knock: out, rebate_paid: at_hit"), 10 * flat.one_touch(90, 1), 0.005));
  EXPECT_TRUE(is_worth(barrier(keys + "knock: out, rebate_paid: at_hit", flat_asset, "30%"),
                       10 * Flat{.rate = 0.3}.one_touch(90, 1), 0.005));
}

TEST(Barrier, ATouchTodayOrEarlierSettlesIt) {
  EXPECT_TRUE(is_worth(
      barrier("strike: 100, knock: out, lower: 100, monitoring: continuous, rebate: 3, rebate_paid: at_hit"), 3, 0));
  EXPECT_TRUE(is_worth(barrier("strike: 100, knock: in, lower: 50, monitoring: continuous, touched: true"),
                       flat.vanilla(100, 1), 0.02));
  const std::string past = "strike: 100, knock: out, lower: 90, monitoring: [-0.5, -0.25, 0.5]";
  EXPECT_TRUE(is_worth(barrier(past, fmt::format("fixings: {{-0.5: 90.00000000001}}, {}", flat_asset)), 0, 0));
  EXPECT_EQ(barrier(past, fmt::format("fixings: {{-0.5: 91}}, {}", flat_asset)).status, Status::error);
  EXPECT_EQ(barrier(past + ", touched: false").status, Status::ok);
}

// With no carry, and no jump across it, a knock-out that is struck at its barrier is worth the distance to that.
TEST(Barrier, AShortOneThatIsWatchedContinuouslyHasNoBiasUnderJumpsOrHeston) {
  const char* put =
      "{type: barrier, option: put, strike: 100.5, expiry: 3D, knock: out, upper: 100.5, monitoring: continuous}";
  for (const char* model : {"model: {type: merton, vol: 20%, jumps: {intensity: 30, mean: -0.02, vol: 0}}",
                            "model: {type: heston, v0: 0.04, kappa: 1.5, theta: 0.04, sigma: 1, rho: -0.7}"}) {
    const Row row = rows_of(one_asset_job(put, model, "0"),
                            {.paths = 1 << 20, .generator = Generator::sobol, .steps_per_year = 64})[0];
    EXPECT_TRUE(is_worth(row, 0.5, 8e-4)) << model;
  }
}

}  // namespace
}  // namespace lockstep::test
