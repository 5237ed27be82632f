// Keeps track of which lanes a walker's rows still hold, segment by segment.
#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "numerics/lane.hpp"

namespace lockstep {

class Survivors {
 public:
  Survivors(u32 lanes, u32 segments)
      : all_lanes_(lanes), segments_(segments), last_segments_(lanes), columns_(std::size_t{segments} * lanes) {}

  void start() {
    lanes_.resize(all_lanes_);
    std::iota(lanes_.begin(), lanes_.end(), 0);
    std::ranges::copy(lanes_, columns_.begin());
    std::ranges::fill(last_segments_, segments_ - 1);
    live_ = all_lanes_;
  }

  u32 live() const { return live_; }
  std::span<const u32> lanes() const { return lanes_; }  // of each column; the last few may only fill a vector
  u32 last_segment(u32 lane) const { return last_segments_[lane]; }
  bool is_live(u32 lane) const { return last_segments_[lane] == segments_ - 1; }
  u32 column(u32 lane, u32 segment) const { return columns_[std::size_t{segment} * all_lanes_ + lane]; }
  u32 width(u32 segment) const { return segment == 0 ? all_lanes_ : widths_[segment]; }

  void end(u32 lane, u32 segment) {
    last_segments_[lane] = segment;
    --live_;
  }

  // Returns the columns that go on into `segment`: the live ones, and then copies of the last of those, to make a
  // multiple of `multiple`. The copies take the name of a lane that has ended.
  std::span<const u32> pack(u32 segment, u32 multiple) {
    kept_.resize(lanes_.size());
    u32 count = 0;
    u32 ended = 0;
    for (u32 column = 0; column < lanes_.size(); ++column) {
      const u32 lane = lanes_[column];
      columns_[std::size_t{segment} * all_lanes_ + lane] = count;
      lanes_[count] = lane;
      kept_[count] = column;
      ended = is_live(lane) ? ended : lane;
      count += is_live(lane) ? 1 : 0;
    }
    widths_[segment] = divide_up(count, multiple) * multiple;
    lanes_.resize(count);
    lanes_.resize(widths_[segment], ended);
    kept_.resize(count);
    kept_.resize(widths_[segment], u32{kept_.back()});
    return kept_;
  }

 private:
  u32 all_lanes_, segments_, live_ = 0;
  std::vector<u32> last_segments_, columns_, lanes_, kept_;
  std::vector<u32> widths_ = std::vector<u32>(segments_);
};

}  // namespace lockstep
