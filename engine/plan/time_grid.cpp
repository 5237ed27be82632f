// Merges the times of a payoff's events with those that its market adds.
#include "engine/plan/time_grid.hpp"

#include <algorithm>

#include "engine/plan/dynamics.hpp"

namespace lockstep {
namespace {

// Adds times, in order, to times in order. Of those that are the same time, the earliest stays.
void merge(std::vector<double>& grid, std::span<const double> times) {
  const auto middle = grid.insert(grid.end(), times.begin(), times.end());
  std::inplace_merge(grid.begin(), middle, grid.end());
  grid.erase(std::unique(grid.begin(), grid.end(), [](double a, double b) { return !is_before(a, b); }), grid.end());
}

template <class Timed>
void merge_before_end(std::vector<double>& grid, const std::vector<Timed>& items) {
  std::vector<double> times;
  for (std::size_t i = 0; i < items.size() && is_before(items[i].time, grid.back()); ++i)
    times.push_back(items[i].time);
  merge(grid, times);
}

}  // namespace

std::vector<double> time_grid(const Payoff& payoff, const Sampling& /*sampling*/, const MarketData& market) {
  std::vector<double> grid;
  for (const Event& event : payoff.events) merge(grid, std::span(*event.times).subspan(event.first));
  if (std::any_of(payoff.events.begin(), payoff.events.end(), [](const Event& event) { return event.continuous; })) {
    // A bridge is exact where drift and vol are constant.
    merge_before_end(grid, market.rate.pillars());
    for (const u32 asset : payoff.assets) {
      merge_before_end(grid, market.assets[asset].yield.pillars());
      merge_before_end(grid, market.assets[asset].variance.pillars());
    }
  }
  return grid;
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

void check_path_size(const Payoff& payoff, const Sampling& sampling, const MarketData& market, const Place& place) {
  const std::vector<double> grid = time_grid(payoff, sampling, market);
  const std::size_t steps = grid.size();
  const std::size_t draws = steps * step_draws(payoff, market);
  if (draws > limits::path_draws) {
    place.fail("a path would take {} normals over {} steps, and the limit is {}", draws, steps, limits::path_draws);
  } else if (steps * event_columns(payoff) * sizeof(double) + dynamics_bytes(market, payoff.assets, grid) >
             limits::step_bytes) {
    place.fail("the data for its {} steps would pass {} MiB", steps, limits::step_bytes / limits::mebibyte);
  }
}

}  // namespace lockstep
