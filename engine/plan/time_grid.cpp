// Merges the times of a payoff's events with those that its market adds.
#include "engine/plan/time_grid.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/plan/dynamics.hpp"
#include "engine/plan/merge_times.hpp"

namespace lockstep {
namespace {

// The least number of steps a year that an asset needs; 0 where any step is exact.
double least_density(const AssetData& asset, double asked, bool continuous) {
  double density = std::holds_alternative<Curve>(asset.diffusion) ? 0 : asked;
  if (const auto* heston = std::get_if<HestonParameters>(&asset.diffusion))
    density = max(density, heston->least_steps_per_year());
  if (!asset.jumps) return density;
  // A jump comes at the end of its step, which matters only to what watches continuously.
  const double intensity = asset.jumps->intensity;
  return max(density, continuous ? max(asked, min(128 * intensity, 4096.0)) : intensity / JumpStep::most_expected);
}

}  // namespace

TimeGrid::TimeGrid(const BookedTrade& trade, const MarketData& given) {
  const Payoff& payoff = trade.payoff;
  const MarketData& market = trade.grid_market != nullptr ? *trade.grid_market : given;
  for (const Event& event : payoff.events) merge(knots_, std::span(*event.times).subspan(event.first));
  const bool continuous =
      std::any_of(payoff.events.begin(), payoff.events.end(), [](const Event& event) { return event.continuous; });
  // A bridge is exact where drift and vol are constant.
  const auto add_pillars = [&](const Curve& curve) {
    if (continuous) merge_before_end(knots_, curve.pillars(), &Curve::Pillar::time);
  };
  add_pillars(market.rate);
  const auto asked = static_cast<double>(trade.sampling.steps_per_year);
  double density = 0;
  for (const u32 index : payoff.assets) {
    const AssetData& asset = market.assets[index];
    merge_before_end(knots_, asset.dividends, &TimedValue::time);
    add_pillars(asset.rate);
    add_pillars(asset.yield);
    // So is a correlation: over a longer step, two vols that change would move together less than it says.
    const auto* variance = std::get_if<Curve>(&asset.diffusion);
    if (variance != nullptr && (continuous || payoff.assets.size() > 1))
      merge_before_end(knots_, variance->pillars(), &Curve::Pillar::time);
    if (const auto* table = std::get_if<LocalVolTable>(&asset.diffusion)) {
      merge_before_end(knots_, table->surface().spans, &Span::end);
    }
    density = max(density, least_density(asset, asked, continuous));
  }
  if (density == 0) return;
  const auto start_of = [&](std::size_t gap) { return gap == 0 ? 0 : knots_[gap - 1]; };
  for (std::size_t gap = 0; gap < knots_.size(); ++gap) steps_.push_back(density * (knots_[gap] - start_of(gap)));
  for (const u32 index : payoff.assets) {
    if (const auto* table = std::get_if<LocalVolTable>(&market.assets[index].diffusion)) follow_smile(*table, asked);
  }
  // No step may be so short that its ends are the same time.
  for (std::size_t gap = 0; gap < knots_.size(); ++gap) {
    steps_[gap] = max(std::ceil(min(steps_[gap], (knots_[gap] - start_of(gap)) / (4 * time_tolerance)) - 1e-6), 1.0);
  }
}

// A smile's width goes with the variance to expiry, and the bias with a step's share of that. So even a short trade
// takes a year's steps, and a day of high variance takes its share of them. A rough table takes up to 16 times more.
void TimeGrid::follow_smile(const LocalVolTable& table, double steps_per_year) {
  const ImpliedSurface& surface = table.surface();
  const double steps = max(steps_per_year, LocalVolStep::least_steps);
  const double total = max(surface.variance_clock(end()), 1e-300);
  double start = 0;
  for (std::size_t gap = 0; gap < knots_.size(); start = knots_[gap++]) {
    const double share = (surface.variance_clock(knots_[gap]) - surface.variance_clock(start)) / total;
    const double roughness = table.roughness(knots_[gap]) - table.roughness(start);
    const double most = 16 * max(share, knots_[gap] - start);
    steps_[gap] = max(steps_[gap], std::round(steps * max(share, min(roughness, most))));
  }
}

std::size_t TimeGrid::size() const {
  return steps_.empty() ? knots_.size() : static_cast<std::size_t>(std::accumulate(steps_.begin(), steps_.end(), 0.0));
}

std::vector<double> TimeGrid::times() const {
  if (steps_.empty()) return knots_;
  std::vector<double> times;
  for (std::size_t gap = 0; gap < knots_.size(); ++gap) {
    const double start = times.empty() ? 0 : times.back();
    for (int i = 1; i < steps_[gap]; ++i) times.push_back(start + i * (knots_[gap] - start) / steps_[gap]);
    times.push_back(knots_[gap]);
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
