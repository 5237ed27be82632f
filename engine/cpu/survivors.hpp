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
  std::span<const u32> lanes() const { return lanes_; }  // of each column; some may be over, and only fill a vector
  u32 last_segment(u32 lane) const { return last_segments_[lane]; }
  bool is_live(u32 lane) const { return last_segments_[lane] == segments_ - 1; }
  u32 column(u32 lane, u32 segment) const { return columns_[std::size_t{segment} * all_lanes_ + lane]; }
  u32 width(u32 segment) const { return segment == 0 ? all_lanes_ : widths_[segment]; }

  void end(u32 lane, u32 segment) {
    last_segments_[lane] = segment;
    --live_;
  }

  // Returns the columns that go on into `segment`: the live ones, and enough others to make a multiple of `multiple`.
  std::span<const u32> pack(u32 segment, u32 multiple) {
    kept_.clear();
    u32 fillers = (multiple - live_ % multiple) % multiple;
    for (u32 column = 0; column < lanes_.size(); ++column) {
      const u32 lane = lanes_[column];
      if (!is_live(lane) && fillers == 0) continue;
      fillers -= is_live(lane) ? 0 : 1;
      columns_[std::size_t{segment} * all_lanes_ + lane] = static_cast<u32>(kept_.size());
      lanes_[kept_.size()] = lane;
      kept_.push_back(column);
    }
    lanes_.resize(kept_.size());
    widths_[segment] = static_cast<u32>(kept_.size());
    return kept_;
  }

 private:
  u32 all_lanes_, segments_, live_ = 0;
  std::vector<u32> last_segments_, columns_, lanes_, kept_;
  std::vector<u32> widths_ = std::vector<u32>(segments_);
};

}  // namespace lockstep
