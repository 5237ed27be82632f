// A Brownian bridge that gives its steps in order of time, so that a path is never stored.
//
// A stretch of steps has one normal: its whole move over the root of its length. Splitting it takes one more, and
// rotates the two into those of its halves. The splits keep a fixed number ahead of the steps, so each step costs one
// split, and the normals that are not yet due wait in a few slots.
#pragma once

#include "numerics/single.hpp"

namespace lockstep {

// A backend may make the splits in groups of this many.
inline constexpr u32 bridge_group = 4;

struct alignas(16) BridgeSplit {
  double left, right;    // the roots of the halves' shares of the time
  u32 rank;              // breadth first: 0 makes the whole path, 1 splits that, 2 and 3 split its halves
  u32 slot, right_slot;  // the left half takes the stretch's place; at first, slot 0 must hold 0
  u32 step_slot;         // of the step with this split's number
};

// Times the largest normal drawn, this bounds a step's: it is a unit-length mix of at most 21 of them.
inline constexpr double largest_bridge_gain = 4.6;

// `slots` has one every `stride` cells.
template <class Real, class Cell>
LOCKSTEP_INLINE void split_stretch(const BridgeSplit& split, Real fresh, Cell* slots, u32 stride) {
  const Real left = given<Real>(split.left);
  const Real right = given<Real>(split.right);
  const Real whole = load<Real>(slots + split.slot * stride);
  store(slots + split.right_slot * stride, fma(whole, right, fresh * -left));
  store(slots + split.slot * stride, fma(whole, left, fresh * right));
}

}  // namespace lockstep
