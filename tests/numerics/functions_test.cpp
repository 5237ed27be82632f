// The elementary functions against long double, at their edges, and across lanes.
#include <numbers>

#include "tests/numerics/arguments.hpp"
#include "tests/support/processors.hpp"

namespace lockstep::test {
namespace {

using Wide = long double;
constexpr Wide pi = std::numbers::pi_v<Wide>;

Wide wide_sine(Wide turns, int quarters_ahead) {
  const Wide quarters = std::nearbyint(4 * turns);
  const Wide angle = (4 * turns - quarters) * pi / 2;
  const int quadrant = (static_cast<int>(std::fmod(quarters, 4)) + 4 + quarters_ahead) % 4;
  return (quadrant < 2 ? 1 : -1) * (quadrant % 2 == 0 ? std::sin(angle) : std::cos(angle));
}

Wide wide_cdf(Wide x) { return std::erfc(-x / std::numbers::sqrt2_v<Wide>) / 2; }

// One step of Newton's method from a near answer.
Wide wide_quantile(double p) {
  const Wide x = normal_quantile(p);
  if (!std::isfinite(x)) return x;
  const Wide centred = std::erf(x / std::numbers::sqrt2_v<Wide>) / 2 - (p - 0.5L);
  const Wide miss = p < 0.25 ? wide_cdf(x) - p : (p > 0.75 ? (1.0L - p) - wide_cdf(-x) : centred);
  return x - miss * std::sqrt(2 * pi) * std::exp(x * x / 2);
}

// allowance(x) is taken off each error.
template <class Reference>
double worst_ulps(
    Function function, const Reference& reference, double (*allowance)(double) = [](double) { return 0.0; }) {
  std::array<double, 2> worst = {};
  for (const bool in_single : {false, true}) {
    for (const double x : arguments(function, in_single)) {
      const Wide exact = std::isfinite(x) ? reference(x) : 0;
      if (!std::isfinite(x) || !std::isfinite(in_single ? static_cast<float>(exact) : static_cast<double>(exact)))
        continue;
      const Wide ulp = std::ldexp(
          1.0L, in_single ? std::max(std::ilogb(exact), -126) - 23 : std::max(std::ilogb(exact), -1022) - 52);
      const auto error = static_cast<double>(std::abs(evaluate(function, in_single, x) - exact) / ulp) - allowance(x);
      double& kept = worst.at(in_single ? 1 : 0);
      kept = std::isnan(error) ? infinity() : std::max(kept, error);
    }
  }
  std::printf("function %d: at most %.2f ulp, and %.2f in single\n", static_cast<int>(function), worst[0], worst[1]);
  return std::max(worst[0], worst[1]);
}

TEST(Functions, ExpLogAndSincosAreWithinTwoUlp) {
  const auto wide_exp = [](Wide x) { return std::exp(x); };
  EXPECT_LE(worst_ulps(Function::exp, wide_exp), 1.2);
  EXPECT_LE(worst_ulps(Function::exp_moderate, wide_exp, [](double x) { return std::abs(x) / 3; }), 1.2);
  EXPECT_LE(worst_ulps(Function::log, [](Wide x) { return std::log(x); }), 2);
  EXPECT_LE(worst_ulps(Function::sin, [](Wide x) { return wide_sine(x, 0); }), 2);
  EXPECT_LE(worst_ulps(Function::cos, [](Wide x) { return wide_sine(x, 1); }), 2);
}

TEST(Functions, NormalDistributionIsWithinEightUlp) {
  EXPECT_LE(worst_ulps(Function::normal_cdf, wide_cdf), 8);
  EXPECT_LE(worst_ulps(Function::normal_quantile, wide_quantile), 8);
}

TEST(Functions, AreTotal) {
  const double inf = infinity();
  const std::vector<std::tuple<Function, double, double>> exact = {{Function::exp, 0, 1},
                                                                   {Function::exp, 709.79, inf},
                                                                   {Function::exp, -745.13, 0x1p-1074},
                                                                   {Function::exp, -745.14, 0},
                                                                   {Function::exp, inf, inf},
                                                                   {Function::exp, -inf, 0},
                                                                   {Function::log, 1, 0},
                                                                   {Function::log, 0, -inf},
                                                                   {Function::log, inf, inf},
                                                                   {Function::sin, 0.25, 1},
                                                                   {Function::sin, 1e300, 0},
                                                                   {Function::cos, -0.5, -1},
                                                                   {Function::normal_cdf, -inf, 0},
                                                                   {Function::normal_cdf, inf, 1},
                                                                   {Function::normal_quantile, 0, -inf},
                                                                   {Function::normal_quantile, 0.5, 0},
                                                                   {Function::normal_quantile, 1, inf}};
  for (const auto& [function, x, y] : exact)
    EXPECT_EQ(evaluate(function, x), y) << static_cast<int>(function) << ' ' << x;
  for (const auto& [function, x, y] : exact) {
    if (x == -745.13 || x == 1e300) continue;
    EXPECT_EQ(evaluate(function, true, x), y) << static_cast<int>(function) << " in single at " << x;
  }
  for (const Function function : all_functions) {
    for (const bool in_single : {false, true}) EXPECT_TRUE(std::isnan(evaluate(function, in_single, not_a_number())));
  }
  for (const double undefined :
       {log(-1.0), log(-inf), sincos_turns(inf).cos, normal_quantile(-0.1), normal_quantile(2.0)}) {
    EXPECT_TRUE(std::isnan(undefined));
  }
}

using Lane = OnEachInstructionSet;
INSTANTIATE_TEST_SUITE_P(, Lane, testing::Values(Simd::avx2, Simd::avx512, Simd::neon), Lane::name);

TEST(Constants, HaveTheBitsOfTheirDoubles) {
  for (const double x : {1.0, -0.375, 0.1, 4294967087.0, largest_double, 0x1p-1022, 0x1.8p-1030, -0x1p-1074})
    EXPECT_EQ(constant_bits(x), bits_of(x)) << x;
}

TEST_P(Lane, HasTheBitsOfTheScalarLane) {
#if defined(__x86_64__)
  EvaluateAll* const lane = GetParam() == Simd::avx2 ? evaluate_avx2 : evaluate_avx512;
#else
  EvaluateAll* const lane = evaluate_neon;
#endif
  expect_bits_of_scalar_lane([&](Function function, bool in_single, std::vector<double>& x) {
    lane(function, in_single, x.data(), x.size());
  });
}

}  // namespace
}  // namespace lockstep::test
