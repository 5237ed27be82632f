// The forward-mode lane against differences, and each hand-written adjoint against that lane, a step at a time.
#include <random>

#include "engine/book/book.hpp"
#include "engine/plan/plan.hpp"
#include "models/model_keys.hpp"
#include "tests/support/known_jobs.hpp"

namespace lockstep::test {
namespace {

template <class Function>
void expect_slope(const Function& function, double x) {
  const Dual<double> result = function(Dual<double>(x, 1));
  EXPECT_EQ(result.value, function(x));
  EXPECT_NEAR(result.slope, (function(x + 1e-6) - function(x - 1e-6)) / 2e-6, 1e-7);
}

TEST(DualLane, HasTheValuesOfAPlainLaneAndTheirSlopes) {
  for (const double at : {0.3, 1.7}) {
    expect_slope([](auto x) { return fma(x, x - 3.0, 1.0 / x) / (x + 1.0); }, at);
    expect_slope([](auto x) { return exp(-x) * exp_moderate(x * x) + log(x) * minus_two_log(x); }, at);
    expect_slope([](auto x) { return sqrt(x) * sqrt_moderate(x + 2.0) + inverse_root(x); }, at);
    expect_slope([](auto x) { return min(x, 1.0) + max(x * x, 1.0) + abs(x - 1.0) + select(x < 1.0, x, -x); }, at);
  }
}

TEST(DualLane, AConstantHasNoSlopeEvenWhereTheFunctionHasNone) {
  const Dual<double> result = log(Dual<double>(0.0)) * 2.0;
  EXPECT_FALSE(result.varies);
  EXPECT_EQ(result.slope, 0);
}

// All that an adjoint gives, in one list.
struct AllAdjoints {
  std::vector<double>& values;

  void number(u32 index, double adjoint) const { values.at(index) = adjoint; }
  void cell(u64 /*table*/, double /*u*/, double /*level*/, double /*slope*/) const {}
};

// Takes paths through the first steps of one asset.
template <class Step>
class StepTrial {
 public:
  static constexpr Dimensions dimensions = Step::dimensions;
  using Path = AssetPath<double, dimensions.states>;

  StepTrial(const Batch& batch, u32 asset, const Diffusion& diffusion)
      : batch_(batch),
        asset_(asset),
        start_(diffusion.start()),
        plain_slopes_(std::size_t{batch.steps()} * ForwardModeAdjoint<Step>::slope_numbers) {
    if constexpr (dimensions.parameters > 0) {
      write_differenced_slopes(dynamic_cast<const typename Step::Host&>(diffusion), batch.times,
                               {plain_slopes_.data(), ForwardModeAdjoint<Step>::slope_numbers});
    }
  }

  void run() {
    for (int trial = 0; trial < 20; ++trial) {
      Path path = {};
      std::ranges::copy(start_, path.states);
      for (u32 step = 0; step < std::min(batch_.steps(), 60U) && !testing::Test::HasFailure(); ++step)
        path = check_step(step, path, trial % 2 == 0);
    }
  }

 private:
  Path advanced(const double* numbers, Path path, double shock) const {
    step_at<Step, double>(numbers).advance(
        path, shock, [&](u32 k) { return normals_[k]; }, batch_.step_of(asset_, 0).tables);
    return path;
  }

  // By the market numbers, the log return, the shock, the states and the parameters.
  template <class Method>
  std::vector<double> adjoints(const TakenStep<double, dimensions.states>& taken) const {
    std::vector<double> all(dimensions.market_numbers);
    StepAdjoints<double, Step> bar = {};
    bar.log_return = taken.after_bar.log_return;
    Method::reverse(
        taken, [&](u32 k) { return normals_[k]; }, bar, AllAdjoints{all});
    all.insert(all.end(), {bar.log_return, bar.shock});
    all.insert(all.end(), bar.states, bar.states + dimensions.states);
    all.insert(all.end(), bar.parameters, bar.parameters + dimensions.parameters);
    return all;
  }

  // Of the value that `bar` stands for, by the shock.
  double difference(const double* numbers, const Path& before, Path bar) const {
    Path below = advanced(numbers, before, normals_[0] - 1e-7);
    Path above = advanced(numbers, before, normals_[0] + 1e-7);
    double change = bar.bridge_variance * (above.bridge_variance - below.bridge_variance) +
                    bar.bridge_skew * (above.bridge_skew - below.bridge_skew);
    for (u32 k = 0; k <= dimensions.states; ++k) change += bar[k] * (above[k] - below[k]);
    return change / 2e-7;
  }

  Path check_step(u32 step, const Path& before, bool has_bridge) {
    for (double& normal : normals_) normal = normal_(random_);
    Path bar = {};
    for (u32 k = 0; k <= dimensions.states; ++k) bar[k] = normal_(random_);
    if (has_bridge) std::tie(bar.bridge_variance, bar.bridge_skew) = std::pair(normal_(random_), normal_(random_));

    StepData data = batch_.step_of(asset_, step);
    const Path after = advanced(data.numbers, before, normals_[0]);
    const auto taken = [&](const double* slopes) {
      data.slopes = slopes;
      return TakenStep<double, dimensions.states>{data, before, after, normals_[0], bar, has_bridge};
    };
    const std::vector<double> expected = adjoints<ForwardModeAdjoint<Step>>(
        taken(plain_slopes_.data() + std::size_t{step} * ForwardModeAdjoint<Step>::slope_numbers));
    const std::vector<double> found =
        adjoints<Adjoint<Step>>(taken(batch_.slopes.data() + std::size_t{step} * batch_.layout.total.slope +
                                      batch_.layout.assets[asset_].first.slope));
    EXPECT_NEAR(expected[dimensions.market_numbers + 1], difference(data.numbers, before, bar), 1e-6)
        << "step " << step;
    // A hand-written one differentiates the functions that the step's polynomials stand for, to within 2e-7.
    for (std::size_t i = 0; i < found.size(); ++i)
      EXPECT_NEAR(found[i], expected[i], 1e-6 + 2e-4 * abs(expected[i])) << "adjoint " << i << " of step " << step;
    return after;
  }

  const Batch& batch_;
  u32 asset_;
  std::vector<double> start_, plain_slopes_;
  std::array<double, dimensions.normals> normals_ = {};
  std::mt19937_64 random_{1};
  std::normal_distribution<double> normal_;
};

template <u32 process = 0>
void try_steps(const Batch& batch, u32 asset, const AssetData& data) {
  if (data.process.index == process) StepTrial<Processes::At<process>>(batch, asset, *data.diffusion).run();
  if constexpr (process + 1 < Processes::size) try_steps<process + 1>(batch, asset, data);
}

// Returns the set of processes that it has tried.
u32 try_first_trade(const Job& job) {
  const Book& book = fitted_book(job);
  const MarketData& market = book.market;
  const BookedTrade& trade = book.trades.front();
  if (trade.payoff.status != Payoff::Status::simulated) return 0;
  const Plan plan(with_draws(paths_of(trade, market), {}), market, {&trade.payoff}, {.sweep_unit = 1});
  for (u32 asset = 0; asset < trade.payoff.assets.size(); ++asset)
    try_steps(plan.batch(), asset, market.assets[trade.payoff.assets[asset]]);
  return plan.batch().layout.processes();
}

// So a new model needs only its example.
TEST(StepAdjoints, OfEveryModelAgreeWithTheForwardModeLane) {
  u32 tried = 0;
  for (const auto& entry : std::filesystem::directory_iterator(source_file("configs"))) {
    SCOPED_TRACE(entry.path());
    if (entry.path().extension() == ".yaml") tried |= try_first_trade(read_job(entry.path()));
  }
  EXPECT_EQ(tried, Processes::all);
}

TEST(StepAdjoints, OfHestonAgreeInItsExponentialBranchAndOnLongSteps) {
  for (const char* keys : {"v0: 0.01, kappa: 1, theta: 0.04, sigma: 1.2, rho: -0.8",
                           "v0: 0.09, kappa: 6, theta: 0.04, sigma: 0.8, rho: 0.4"}) {
    for (const u64 steps : {8, 252}) {
      SCOPED_TRACE(fmt::format("{}, {} steps", keys, steps));
      try_first_trade(parse(one_asset_job("{type: european, option: call, strike: 100, expiry: 1}",
                                          fmt::format("model: {{type: heston, {}}}", keys)),
                            {.steps_per_year = steps}));
    }
  }
}

}  // namespace
}  // namespace lockstep::test
