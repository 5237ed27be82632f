// Lists of positions, such as a trade's assets or currencies in the market.
#pragma once

#include <algorithm>
#include <vector>

#include "numerics/lane.hpp"

namespace lockstep {

// The list's size, if it is not there.
inline u32 position_among(const std::vector<u32>& all, u32 one) {
  return static_cast<u32>(std::ranges::find(all, one) - all.begin());
}

inline void sort_distinct(std::vector<u32>& all) {
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
}

}  // namespace lockstep
