// Storage for rows of lanes, aligned to cache lines.
#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <vector>

namespace lockstep {

template <class Number>
using AlignedVector = std::vector<Number, boost::alignment::aligned_allocator<Number, 64>>;

class Rows {
 public:
  Rows(std::size_t count, std::size_t lanes) : lanes_(lanes), values_(count * lanes) {}

  double* operator[](std::size_t row) { return values_.data() + row * lanes_; }

  // At most the lanes that it was made with. The rows lose their values.
  void set_lanes(std::size_t lanes) { lanes_ = lanes; }

 private:
  std::size_t lanes_;
  AlignedVector<double> values_;
};

}  // namespace lockstep
