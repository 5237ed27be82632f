// The argument of the kernels that value a netting set, and the form in which they take its codes.
#pragma once

#include "engine/plan/panel_layout.hpp"
#include "engine/program/operation.hpp"

namespace lockstep {

// An instruction whose numbers and states are operands, and whose result has a place in the thread's memory only if it
// needs one.
struct alignas(16) MicroOp {
  enum Source : u32 {
    last,  // the result of the one before
    number,
    slot,
    literal,
  };

  // Beside those of Op that have operands. Op::draw loads the row of its input.
  static constexpr u32 output = 254;  // gives its first operand, as the output that its second counts
  static constexpr u32 end = 255;

  static constexpr u32 no_slot = 0xffff;

  u32 head;  // from the lowest bit: 8 for what it does, 2 for the source of each operand, and 16 for its slot
  u32 operands[3];

  LOCKSTEP_INLINE u32 what() const { return head & 0xff; }
  LOCKSTEP_INLINE u32 source(u32 k) const { return head >> (8 + 2 * k) & 3; }
  LOCKSTEP_INLINE u32 result_slot() const { return head >> 16; }
};

// A thread takes two lanes, half a tile apart, and so decodes each instruction once for both.
inline constexpr u32 panel_threads = tile_lanes / 2;

struct PanelLaunch {
  // All programs follow one another, with the statistics last. A call's code is the position of its first MicroOp.
  const PanelCall* calls;
  const u32* first_calls;  // of each program, and then their end
  const MicroOp* ops;
  const double* numbers;
  const u32* rows;
  u32 part_starts[most_parts + 1];

  PanelLayout layout;
  Chunking chunking;
  u32 tile_panels;
  u64 first_tile;
  double* panels;
  double* counted;  // by row, and then panel

  i64* sums;
  u32 first_share;
  const u32* stop;
};

}  // namespace lockstep
