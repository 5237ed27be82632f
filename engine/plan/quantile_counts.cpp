// The cells are a window that slides up with the highest value, so where it ends depends on that alone.
#include "engine/plan/quantile_counts.hpp"

#include <algorithm>
#include <bit>

namespace lockstep {
namespace {

constexpr int fine_bits = 45;  // of a double's 52, that lie within a cell
constexpr i64 fine_mask = (i64{1} << fine_bits) - 1;
constexpr auto window = static_cast<i64>(QuantileCounts::cell_count);

std::size_t place_of(i64 key) { return static_cast<std::size_t>(key) % QuantileCounts::cell_count; }

}  // namespace

void QuantileCounts::raise_top(i64 top) {
  for (i64 key = std::max(top_, top - window) + 1; key <= top && top_ != 0; ++key) cells_[place_of(key)] = {};
  top_ = std::max(top_, top);
}

void QuantileCounts::add(std::span<const double> values) {
  constexpr std::size_t lookahead = 24;  // between tiles, the cells leave the cache
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double later = values[std::min(i + lookahead, values.size() - 1)];
    __builtin_prefetch(&cells_[place_of(std::max<i64>(std::bit_cast<i64>(later), 0) >> fine_bits)], 1);
    const double value = values[i];
    const bool is_counted = value > 1e-300 && value < 1e300;
    if (!is_counted) continue;
    const auto bits = std::bit_cast<i64>(value);
    const i64 key = bits >> fine_bits;
    if (key > top_) raise_top(key);
    if (key > top_ - window) cells_[place_of(key)].add({1, 1, bits, fine_mask - (bits & fine_mask)});
  }
}

void QuantileCounts::add(const QuantileCounts& other) {
  raise_top(other.top_);
  for (i64 key = other.top_; key > std::max<i64>(top_ - window, 0); --key)
    cells_[place_of(key)].add(other.cells_[place_of(key)]);
}

double QuantileCounts::value_below(double count) const {
  for (i64 key = top_; key > std::max<i64>(top_ - window, 0); --key) {
    const Cell& cell = cells_[place_of(key)];
    if (count >= static_cast<double>(cell.count)) {
      count -= static_cast<double>(cell.count);
      continue;
    }
    const auto highest = std::bit_cast<double>(cell.highest);
    const auto lowest = std::bit_cast<double>((cell.highest | fine_mask) - cell.depth);
    const double past_ties = count - static_cast<double>(cell.ties);
    if (past_ties < 0) return highest;
    return highest - (highest - lowest) * min((past_ties + 0.5) / static_cast<double>(cell.count - cell.ties), 1.0);
  }
  return 0;
}

}  // namespace lockstep
