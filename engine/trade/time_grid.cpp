// Merges the times of a payoff's events with those that its market adds.
#include "engine/trade/time_grid.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/common/merge_times.hpp"

namespace lockstep {
namespace {

// 0 where any step is exact.
double steps_per_year(const AssetData& asset, const GridRequest& request) {
  const double wanted =
      max(asset.diffusion->steps_per_year(request), asset.jumps ? jump_steps_per_year(*asset.jumps, request) : 0);
  return max(wanted, asset.least_steps_per_year() * (request.is_continuous ? 2 : 1));
}

}  // namespace

TimeGrid::TimeGrid(const BookedTrade& trade, const MarketData& given) {
  const KeptChoices& kept = trade.kept;
  for (const Event& event : trade.payoff.events) merge(knots_, std::span(*event.times).subspan(event.first));
  if (kept.steps.knots != nullptr) {
    for (const u32 asset : trade.payoff.assets)
      merge_before_end(knots_, given.assets[asset].dividends, &TimedValue::time);
    follow(kept.steps);
    if (trade.tails.is_tilted) passed_ = 0;  // a tilt needs each step to end at a knot
  } else {
    follow_models(trade, kept.grid_market != nullptr ? *kept.grid_market : given);
  }
  if (steps_.empty() || trade.step_form != StepForm::halved) return;
  // All of a whole step's jumps then take its first half's normals, as they do in the run that this is compared with.
  for (double& steps : steps_) steps *= 2;
  has_pairs_ = true;
  passed_ *= 2;
  passed_length_ /= 2;
}

void TimeGrid::follow_models(const BookedTrade& trade, const MarketData& market) {
  const Payoff& payoff = trade.payoff;
  const bool continuous =
      std::any_of(payoff.events.begin(), payoff.events.end(), [](const Event& event) { return event.continuous; });
  // A bridge is exact where drift and vol are constant.
  const auto add_pillars = [&](const Curve& curve) {
    if (continuous) merge_before_end(knots_, curve.pillars(), &Curve::Pillar::time);
  };
  if (continuous) add_pillars(trade.measure.discounting(market));
  const GridRequest request = {.steps_per_year = static_cast<double>(trade.sampling.steps_per_year),
                               .end = end(),
                               .is_continuous = continuous,
                               .has_several_assets = payoff.assets.size() > 1 || !trade.measure.drift_pairs.empty()};
  double density = payoff.needs_steps && continuous ? request.steps_per_year : 0;
  for (const u32 index : payoff.assets) {
    const AssetData& asset = market.assets[index];
    merge_before_end(knots_, asset.dividends, &TimedValue::time);
    add_pillars(asset.rate);
    add_pillars(asset.yield);
    asset.diffusion->add_knots(request, knots_);
    density = max(density, steps_per_year(asset, request));
    has_pairs_ = has_pairs_ || (continuous && asset.jumps);
  }
  for (const u32 pair : trade.measure.drift_pairs) market.assets[pair].diffusion->add_knots(request, knots_);
  if (continuous && trade.tails.is_tilted) add_tilt_times(market.assets[payoff.assets.front()]);
  if (density == 0) return;
  for (std::size_t gap = 0; gap < knots_.size(); ++gap) steps_.push_back(density * (knots_[gap] - start_of(gap)));
  for (const u32 index : payoff.assets) market.assets[index].diffusion->add_steps(request, knots_, steps_);
  round_steps();
}

// A date that is new, like a dividend's that has moved, splits a gap and its steps.
void TimeGrid::follow(const KeptSteps& kept) {
  const std::vector<double>& old = *kept.knots;
  merge_before_end(knots_, old);
  has_pairs_ = kept.has_pairs;
  for (std::size_t gap = 0, within = 0; gap < knots_.size() && !kept.steps->empty(); ++gap) {
    while (within + 1 < old.size() && is_before(old[within], knots_[gap])) ++within;
    const double share = (knots_[gap] - start_of(gap)) / (old[within] - (within == 0 ? 0 : old[within - 1]));
    steps_.push_back((*kept.steps)[within] * share - 0.01);
  }
  if (!steps_.empty()) round_steps();
  const double first_step = first_knot() / (steps_.empty() ? 1 : steps_.front());
  if (first_step > 2 * instant * static_cast<double>(kept.passed)) passed_ = kept.passed;
}

KeptSteps TimeGrid::after(double years, Pool& pool) const {
  std::vector<double> knots;
  std::vector<double> steps;
  double passed = 0;
  for (std::size_t gap = 0; gap < knots_.size(); ++gap) {
    if (!is_before(years, knots_[gap])) {
      passed += steps_.empty() ? 1 : steps_[gap];
      continue;
    }
    knots.push_back(knots_[gap] - years);
    if (!steps_.empty()) steps.push_back(steps_[gap]);
  }
  if (knots.empty()) return {};
  return {pool.keep(std::move(knots)), pool.keep(std::move(steps)), static_cast<std::size_t>(passed), has_pairs_};
}

// No step may be so short that its ends are the same time.
void TimeGrid::round_steps() {
  for (std::size_t gap = 0; gap < knots_.size(); ++gap) {
    steps_[gap] = max(std::ceil(min(steps_[gap], (knots_[gap] - start_of(gap)) / (4 * time_tolerance)) - 1e-6), 1.0);
    if (has_pairs_ && knots_[gap] - start_of(gap) > 4 * time_tolerance) steps_[gap] = 2 * std::ceil(steps_[gap] / 2);
  }
}

// A tilt changes only between steps, and an extreme may lie anywhere.
void TimeGrid::add_tilt_times(const AssetData& asset) {
  const double steps = std::ceil(asset.total_variance(end()) / 2);
  std::vector<double> times;
  for (int i = 1; i < steps; ++i) times.push_back(end() * i / steps);
  merge(knots_, times);
}

std::size_t TimeGrid::knot_steps() const {
  return steps_.empty() ? knots_.size() : static_cast<std::size_t>(std::accumulate(steps_.begin(), steps_.end(), 0.0));
}

std::vector<double> TimeGrid::times() const {
  std::vector<double> times;
  times.reserve(size());
  while (times.size() < passed_) times.push_back(static_cast<double>(times.size() + 1) * passed_length_);
  for (std::size_t gap = 0; gap < knots_.size(); ++gap) {
    const double start = times.empty() ? 0 : times.back();
    for (int i = 1; !steps_.empty() && i < steps_[gap]; ++i)
      times.push_back(start + i * (knots_[gap] - start) / steps_[gap]);
    times.push_back(knots_[gap]);
  }
  return times;
}

std::vector<JumpTiming> TimeGrid::jump_timings() const {
  std::vector<JumpTiming> timings(passed_, JumpTiming::own);
  for (std::size_t gap = 0; gap < knots_.size(); ++gap) {
    const int steps = steps_.empty() ? 1 : static_cast<int>(steps_[gap]);
    for (int i = 0; i < steps; ++i) {
      const bool is_paired = has_pairs_ && steps % 2 == 0;
      timings.push_back(is_paired ? (i % 2 == 0 ? JumpTiming::own_and_next : JumpTiming::none) : JumpTiming::own);
    }
  }
  return timings;
}

std::size_t dynamics_bytes(const MarketData& market, const std::vector<u32>& assets, std::size_t steps, double end) {
  std::size_t bytes = assets.size() * assets.size() / 2 * sizeof(double);
  for (const u32 index : assets) {
    const AssetData& asset = market.assets[index];
    bytes += steps * asset.shape().numbers() * sizeof(double) + asset.diffusion->table_bytes(end);
  }
  return bytes;
}

u32 step_draws(const Payoff& payoff, const MarketData& market) {
  u32 draws = payoff.draws;
  for (const u32 asset : payoff.assets) draws += market.assets[asset].shape().normals();
  return draws;
}

u32 event_columns(const Payoff& payoff) {
  u32 columns = 0;
  for (const Event& event : payoff.events) columns += 1 + static_cast<u32>(event.columns.size());
  return columns;
}

void check_path_size(const Payoff& payoff, const TimeGrid& grid, const MarketData& market, const Place& place) {
  const std::size_t steps = grid.size();
  const std::size_t draws = steps * step_draws(payoff, market);
  if (draws > limits::path_draws) {
    place.fail("a path would take {} normals over {} steps, and the limit is {}", draws, steps, limits::path_draws);
  } else if (steps * event_columns(payoff) * sizeof(double) + dynamics_bytes(market, payoff.assets, steps, grid.end()) >
             limits::step_bytes) {
    place.fail("the data for its {} steps would pass {} MiB", steps, limits::step_bytes / limits::mebibyte);
  }
}

}  // namespace lockstep
