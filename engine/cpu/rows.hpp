// Storage for rows of lanes, aligned to cache lines.
#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <span>
#include <vector>

namespace lockstep {

template <class Number>
using AlignedVector = std::vector<Number, boost::alignment::aligned_allocator<Number, 64>>;

// Packs `count` rows of `width` together in place, with only these columns. One that is below its own place
// gets some other number of its row.
inline void keep_columns(double* rows, std::size_t count, std::size_t width, std::span<const unsigned> columns) {
  double* to = rows;
  for (const double* from = rows; count-- > 0; from += width) {
    for (const unsigned column : columns) *to++ = from[column];
  }
}

class Rows {
 public:
  Rows(std::size_t count, std::size_t lanes) : lanes_(lanes), values_(count * lanes) {}

  double* operator[](std::size_t row) { return values_.data() + row * lanes_; }

  // At most the lanes that it was made with. The values do not move.
  void set_lanes(std::size_t lanes) { lanes_ = lanes; }

 private:
  std::size_t lanes_;
  AlignedVector<double> values_;
};

}  // namespace lockstep
