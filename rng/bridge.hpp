// A Brownian bridge that gives its steps in order of time, so that a path is never stored.
//
// A stretch of steps has one normal: its whole move over the root of its length. Splitting it takes one more, and
// rotates the two into those of its halves. The right half waits on a stack.
#pragma once

#include "numerics/single.hpp"

namespace lockstep {

struct BridgeSplit {
  double left, right;  // the roots of the halves' shares of the time
  u32 rank;            // breadth first: 0 makes the whole path, 1 splits that, 2 and 3 split its halves
};

struct BridgeStep {
  u32 first_split, end_split;
  u32 top;  // of the stack, where the stretch that starts with this step waits; at the first step it must hold 0
};

// Times the largest normal drawn, this bounds a step's: it is a unit-length mix of at most 21 of them.
inline constexpr double largest_bridge_gain = 4.6;

// The step's normal. `stack` has a slot every `stride` cells, and draw(rank) gives a new normal.
template <class Real, class Cell, class Draw>
LOCKSTEP_INLINE Real bridge_normal(BridgeStep step, const BridgeSplit* splits, Cell* stack, u64 stride,
                                   const Draw& draw) {
  Cell* slot = stack + step.top * stride;
  Real whole = load<Real>(slot);
  LOCKSTEP_UNROLL_BY(1)
  for (u32 i = step.first_split; i != step.end_split; ++i, slot += stride) {
    const BridgeSplit split = splits[i];
    const Real fresh = draw(split.rank);
    const Real left = given<Real>(split.left);
    const Real right = given<Real>(split.right);
    store(slot, fma(whole, right, fresh * -left));
    whole = fma(whole, left, fresh * right);
  }
  return whole;
}

}  // namespace lockstep
