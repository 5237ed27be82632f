// Touches, forwards, windows, and a note with no autocall, against closed forms.
#include "tests/support/closed_forms.hpp"
#include "tests/support/jobs.hpp"

namespace lockstep::test {
namespace {

using testing::HasSubstr;

Row row_for(const std::string& instrument, std::string_view asset = flat_asset) {
  return rows_of(one_asset_job(instrument, asset), {.paths = 1 << 17})[0];
}

TEST(Touch, PaysAtTheHitOrAtExpiryOrIfItIsNeverTouched) {
  const auto touch = [](const char* terms) {
    return row_for(fmt::format("{{type: touch, expiry: 1, cash: 10, monitoring: continuous, {}}}", terms));
  };
  const double untouched = flat.knock_out(85, 120, 1, [](double) { return 10.0; });
  EXPECT_TRUE(is_worth(touch("knock: in, upper: 120, paid: at_hit"), 10 * flat.one_touch(120, 1), 0.02));
  EXPECT_TRUE(is_worth(touch("knock: out, lower: 85, upper: 120"), untouched, 0.01));
  EXPECT_TRUE(
      is_worth(touch("knock: in, lower: 85, upper: 120, paid: at_expiry"), 10 * flat.discount(1) - untouched, 0.01));
  EXPECT_TRUE(is_worth(touch("knock: in, lower: 85, paid: at_expiry, touched: true"), 10 * flat.discount(1), 0, 1e-12));
  EXPECT_THAT(faults_of(one_asset_job("{type: touch, knock: in, upper: 120, expiry: 1, monitoring: continuous}")),
              HasSubstr("must say when it pays"));
}

TEST(Forward, IsWorthTheForwardLessTheStrike) {
  EXPECT_TRUE(is_worth(row_for("{type: forward, strike: 120, expiry: 2, payment: 3}"),
                       flat.discount(3) * (flat.forward(2) - 120), 0.1));
}

TEST(Window, WatchesFromItsStartToItsEnd) {
  const auto from_start = [](double z) {
    const double spot = 100 * std::exp(flat.drift() * 0.25 + flat.vol * 0.5 * z);
    const auto call = [](double price) { return Flat{.spot = price}.vanilla(100, 0.5); };
    return std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi) * Flat{.spot = spot}.knock_out(90, 125, 0.25, call);
  };
  const auto score = [](double price) { return (std::log(price / 100) - flat.drift() * 0.25) / (flat.vol * 0.5); };
  EXPECT_TRUE(
      is_worth(row_for("{type: barrier, option: call, strike: 100, expiry: 1, knock: out, lower: 90, upper: 125, "
                       "monitoring: {continuous: true, start: 0.25, end: 0.5}}"),
               flat.discount(0.25) * integrate(from_start, score(90), score(125), 20), 0.04));
}

TEST(Window, ThatIsOverReadsOnlyItsOwnFixings) {
  const std::string asset = std::string(flat_asset) + ", fixings: {-0.75: 80, -0.5: 95, -0.125: 70}";
  const auto no_touch = [&](double start, double end) {
    return row_for(
        fmt::format("{{type: touch, knock: out, lower: 90, expiry: 1, monitoring: {{continuous: true, start: {}, "
                    "end: {}}}}}",
                    start, end),
        asset);
  };
  EXPECT_TRUE(is_worth(no_touch(-0.6, -0.25), flat.discount(1), 0, 1e-12));
  EXPECT_TRUE(is_worth(no_touch(-0.8, -0.25), 0, 0));
  EXPECT_EQ(no_touch(0.5, 0.25).status, Status::error);
  EXPECT_EQ(no_touch(0.5, 2).status, Status::error);
}

TEST(Window, ThatHasNotBegunHasNoExtreme) {
  EXPECT_THAT(faults_of(one_asset_job("{type: lookback, option: call, strike: 100, expiry: 1, extreme: 150, "
                                      "monitoring: {continuous: true, start: 0.5}}")),
              HasSubstr("does not begin"));
}

TEST(Autocallable, WithNoCallIsDigitalsLessAPut) {
  const auto above = [](double level, double time) {
    return flat.discount(time) * phi((std::log(100 / level) + flat.drift() * time) / (flat.vol * std::sqrt(time)));
  };
  const Row row = row_for(
      "{type: autocallable, initial: 100, notional: 100, expiry: 1, observations: {count: 2}, "
      "coupon: 4%, coupon_level: 90%, knock_in: {level: 80%}}");
  const double loss = flat.vanilla(80, 1, -1) + 20 * (flat.discount(1) - above(80, 1));
  EXPECT_TRUE(is_worth(row, 4 * (above(90, 0.5) + above(90, 1)) + 100 * flat.discount(1) - loss, 0.05));
  EXPECT_TRUE(row.exercise.empty());
}

}  // namespace
}  // namespace lockstep::test
