// Each kind of move gives the price of the market that it describes.
#include "tests/support/jobs.hpp"

namespace lockstep::test {
namespace {

using testing::HasSubstr;

std::string pair_job(std::string_view asset, double correlation = 0.5) {
  return fmt::format(
      "simulation: {{paths: 2000, steps_per_year: 12}}\nmarket:\n  rate: 3%\n  correlation: [[A, B, {}]]\n"
      "  assets: {{A: {{{}}}, B: {{spot: 100, model: {{type: black_scholes, vol: 20%}}}}}}\n"
      "instruments: [{{type: european, option: put, strike: 100, expiry: 1.5, underlying: {{worst_of: [A, B]}}}}]\n",
      correlation, asset);
}

std::string with_vol(std::string_view vol) {
  return fmt::format("spot: 100, model: {{type: black_scholes, vol: {}}}", vol);
}

void expect_move(const std::string& before, std::string_view move, const std::string& after) {
  const Row moved = rows_of(fmt::format("{}scenarios: [{{name: moved, {}}}]", before, move))[1];
  EXPECT_NEAR(moved.price, rows_of(after)[0].price, 1e-7) << move;
  EXPECT_GT(std::abs(moved.change->value), 1e-3) << move;
}

TEST(Moves, VolsByFactorAndByExpiry) {
  const std::string curve = pair_job(with_vol("{1: 20%, 2: 30%}"));
  expect_move(curve, "vol_scale: {A: 1.5}, vol: {A: 1%}", pair_job(with_vol("{1: 31%, 2: 46%}")));
  expect_move(curve, "vol: {A: {1Y: 2%}}", pair_job(with_vol("{1: 22%, 2: 30%}")));
  expect_move(curve, "vol: {A: {0.5: 1%, 1.5: 3%}}", pair_job(with_vol("{1: 22%, 2: 33%}")));
  const auto alone = [](std::string_view vol) {
    return one_asset_job("{type: european, option: put, strike: 100, expiry: 1.5}",
                         fmt::format("model: {{type: black_scholes, vol: {}}}", vol));
  };
  expect_move(alone("20%"), "vol: {A: {1: 2%, 2: 1%}}", alone("{1: 22%, 2: 21%}"));
}

TEST(Moves, CorrelationsAndDividends) {
  const std::string flat = with_vol("20%");
  expect_move(pair_job(flat), "correlation: -0.25", pair_job(flat, 0.25));
  expect_move(pair_job(flat), "correlation: [[B, A, 0.75]]", pair_job(flat, 1));
  expect_move(pair_job(flat + ", dividends: {1: 4}, dividend_yield: 2%"), "dividends: -75%",
              pair_job(flat + ", dividends: {1: 1}, dividend_yield: 0.5%"));
}

TEST(Moves, ASmileThatSticksToMoneynessMovesWithTheSpot) {
  const auto smile = [](double scale) {
    return pair_job(
        fmt::format("spot: {}, model: {{type: local_vol, surface: {{expiries: [2], strikes: [{}, {}, {}], "
                    "vols: [[28%, 25%, 23%]]}}}}",
                    100 * scale, 80 * scale, 100 * scale, 120 * scale));
  };
  expect_move(smile(1), "spot: {A: -25%}, sticky: moneyness", smile(0.75));
}

TEST(Moves, ThatCannotBeMadeAreRefused) {
  const std::string job =
      pair_job("spot: 100, model: {type: heston, v0: 0.04, kappa: 1, theta: 0.04, sigma: 0.5, rho: -0.5}");
  for (const auto& [move, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"vol: {1Y: 1%}", "the vol of A has no expiries"},
           {"vol: {C: {1Y: 1%}}", "no asset \"C\""},
           {"vol_scale: 0", "it is a factor"},
           {"dividends: -2", "from -1 to 10"},
           {"correlation: [[A, A, 0.1]]", "no entry for A and A"},
           {"advance: -1D", "is before today"},
           {"sticky: delta", "strike"}})
    EXPECT_THAT(faults_of(fmt::format("{}scenarios: [{{name: x, {}}}]", job, move)), HasSubstr(cause));
}

}  // namespace
}  // namespace lockstep::test
