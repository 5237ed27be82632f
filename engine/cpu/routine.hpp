// Lays a code out for the CPU's interpreter: its chains, and where each result is kept.
#pragma once

#include "engine/cpu/chains.hpp"
#include "engine/program/payoff.hpp"

namespace lockstep {

// The code must outlive it.
class Routine {
 public:
  explicit Routine(const Code& code);
  Routine(const Routine&) = delete;
  Routine& operator=(const Routine&) = delete;

  const RoutineView& view() const { return view_; }

  // In doubles: the vectors, the blocks, and then the rows.
  std::size_t scratch_size(u32 lanes) const {
    return preamble_.size() * widest_vector + std::size_t{view_.blocks} * widest_block + std::size_t{rows_} * lanes;
  }

 private:
  std::vector<u32> preamble_;
  std::vector<Placement> placements_;
  std::vector<Pass> passes_;
  std::vector<Link> links_;
  u32 rows_ = 0;
  RoutineView view_ = {};
};

}  // namespace lockstep
