// Counts positive values by their leading bits, for quantiles that do not depend on the order in which they came.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "numerics/lane.hpp"

namespace lockstep {

// It has 128 cells for each doubling, over the 24 doublings below the highest value. Anything lower counts as 0.
class QuantileCounts {
 public:
  // Values are kept as their bits, which have their order. All 0 is an empty cell.
  struct Cell {
    i64 count = 0;
    i64 ties = 0;  // with the highest, so that an amount that many paths share comes out exactly
    i64 highest = 0;
    i64 depth = 0;  // how far the lowest lies below the cell's upper end

    void add(const Cell& other) {
      count += other.count;
      ties = i64{highest >= other.highest} * ties + i64{other.highest >= highest} * other.ties;
      highest = std::max(highest, other.highest);
      depth = std::max(depth, other.depth);
    }
    bool operator==(const Cell&) const = default;
  };

  static constexpr std::size_t cell_count = std::size_t{24} * 128;

  QuantileCounts() : cells_(cell_count) {}

  void add(std::span<const double> values);
  void add(const QuantileCounts& other);

  // The value that so many others lie above. It is linear within a cell.
  double value_below(double count) const;

  bool operator==(const QuantileCounts&) const = default;

  // For adding across ranks, and for a checkpoint. Counts with the same top have their cells in the same places.
  i64 top() const { return top_; }
  void raise_top(i64 top);
  std::span<Cell> cells() { return cells_; }
  std::span<const Cell> cells() const { return cells_; }

 private:
  i64 top_ = 0;              // the leading bits of the highest value
  std::vector<Cell> cells_;  // a ring
};

}  // namespace lockstep
