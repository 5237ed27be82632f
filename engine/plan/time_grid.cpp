// Merges the times of a payoff's events with those that its market adds.
#include "engine/plan/time_grid.hpp"

#include <algorithm>
#include <cmath>

#include "engine/plan/dynamics.hpp"

namespace lockstep {
namespace {

// Adds times, in order, to times in order. Of those that are the same time, the earliest stays.
void merge(std::vector<double>& grid, std::span<const double> times) {
  const auto middle = grid.insert(grid.end(), times.begin(), times.end());
  std::inplace_merge(grid.begin(), middle, grid.end());
  grid.erase(std::unique(grid.begin(), grid.end(), [](double a, double b) { return !is_before(a, b); }), grid.end());
}

// `time_of` gives each item's time, and they are in order.
template <class Items, class TimeOf>
void merge_before_end(std::vector<double>& grid, const Items& items, TimeOf time_of) {
  std::vector<double> times;
  for (const auto& item : items) {
    if (!is_before(item.*time_of, grid.back())) break;
    times.push_back(item.*time_of);
  }
  if (!times.empty()) merge(grid, times);
}

// The least number of steps a year that an asset needs; 0 where any step is exact.
double least_density(const AssetData& asset, double asked, double end, bool continuous) {
  double density = 0;
  // Watched continuously, a jump is seen at the end of its step.
  if (asset.jumps) density = max(asset.jumps->intensity / JumpStep::most_expected, continuous ? asked : 0);
  if (const auto* heston = std::get_if<HestonParameters>(&asset.diffusion)) {
    return std::max({density, asked, heston->least_steps_per_year()});
  }
  return std::holds_alternative<LocalVolTable>(asset.diffusion) ? max(asked, LocalVolStep::least_steps / end) : density;
}

}  // namespace

TimeGrid::TimeGrid(const Payoff& payoff, const Sampling& sampling, const MarketData& market) {
  for (const Event& event : payoff.events) merge(knots_, std::span(*event.times).subspan(event.first));
  const bool continuous =
      std::any_of(payoff.events.begin(), payoff.events.end(), [](const Event& event) { return event.continuous; });
  // A bridge is exact where drift and vol are constant.
  const auto add_pillars = [&](const Curve& curve) {
    if (continuous) merge_before_end(knots_, curve.pillars(), &Curve::Pillar::time);
  };
  add_pillars(market.rate);
  for (const u32 index : payoff.assets) {
    const AssetData& asset = market.assets[index];
    merge_before_end(knots_, asset.dividends, &TimedValue::time);
    add_pillars(asset.rate);
    add_pillars(asset.yield);
    if (const auto* variance = std::get_if<Curve>(&asset.diffusion)) add_pillars(*variance);
    if (const auto* table = std::get_if<LocalVolTable>(&asset.diffusion)) {
      merge_before_end(knots_, table->surface().spans, &Span::end);
    }
    density_ = max(density_, least_density(asset, static_cast<double>(sampling.steps_per_year), end(), continuous));
  }
}

std::size_t TimeGrid::steps_to(std::size_t knot) const {
  const double gap = knots_[knot] - (knot == 0 ? 0 : knots_[knot - 1]);
  // No step may be so short that its ends are the same time.
  return static_cast<std::size_t>(max(std::ceil(gap * min(density_, 0.25 / time_tolerance) - 1e-6), 1.0));
}

std::size_t TimeGrid::size() const {
  if (density_ == 0) return knots_.size();
  std::size_t steps = 0;
  for (std::size_t knot = 0; knot < knots_.size(); ++knot) steps += steps_to(knot);
  return steps;
}

std::vector<double> TimeGrid::times() const {
  if (density_ == 0) return knots_;
  std::vector<double> times;
  for (std::size_t knot = 0; knot < knots_.size(); ++knot) {
    const double start = knot == 0 ? 0 : knots_[knot - 1];
    const std::size_t steps = steps_to(knot);
    for (std::size_t i = 1; i < steps; ++i) {
      times.push_back(start + static_cast<double>(i) * (knots_[knot] - start) / static_cast<double>(steps));
    }
    times.push_back(knots_[knot]);
  }
  return times;
}

u32 step_draws(const Payoff& payoff, const MarketData& market) {
  u32 draws = payoff.draws;
  for (const u32 asset : payoff.assets) draws += shape_of(market.assets[asset]).factors();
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
