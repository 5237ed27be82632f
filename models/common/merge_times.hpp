// Joins and cuts lists of times.
#pragma once

#include <algorithm>
#include <functional>
#include <span>

#include "models/common/times.hpp"

namespace lockstep {

// Of times that are in order, those that are not after `end`.
inline std::size_t count_until(std::span<const double> times, double end) {
  return std::ranges::upper_bound(times, end + time_tolerance) - times.begin();
}

// Adds times, in order, to times in order. Of those that are the same time, the earliest stays.
inline void merge(std::vector<double>& grid, std::span<const double> times) {
  const auto middle = grid.insert(grid.end(), times.begin(), times.end());
  std::inplace_merge(grid.begin(), middle, grid.end());
  grid.erase(std::unique(grid.begin(), grid.end(), [](double a, double b) { return !is_before(a, b); }), grid.end());
}

// `time_of` gives each item's time, and they are in order.
template <class Items, class TimeOf = std::identity>
void merge_before_end(std::vector<double>& grid, const Items& items, TimeOf time_of = {}) {
  std::vector<double> times;
  for (const auto& item : items) {
    if (!is_before(std::invoke(time_of, item), grid.back())) break;
    times.push_back(std::invoke(time_of, item));
  }
  if (!times.empty()) merge(grid, times);
}

}  // namespace lockstep
