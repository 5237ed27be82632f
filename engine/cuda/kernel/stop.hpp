// A cancelled call sets a flag on the GPU. Every warp reads it as it starts, and a long walk reads it on the way too.
#pragma once

#include "engine/cuda/kernel/architecture.hpp"

namespace lockstep {

LOCKSTEP_INLINE bool is_stopped(const u32* stop) { return *static_cast<const volatile u32*>(stop) != 0; }

// The warp leaves as one, so that no shuffle reads a lane that has gone. Barriers do not wait for it.
LOCKSTEP_INLINE void leave_if_stopped([[maybe_unused]] const u32* stop) {
#ifdef __CUDA_ARCH__
  if (__any_sync(whole_warp, is_stopped(stop))) asm volatile("exit;");
#endif
}

// For a loop that has `left` steps to go, and takes `stride` at a time. With slow doubles, few walks are short.
// With no flag, the caller sees to it.
template <class Shape>
LOCKSTEP_INLINE void poll_stop(const u32* stop, u32 left, u32 stride = 1) {
  if constexpr (Shape::is_long || !has_fast_doubles) {
    if (left >= Shape::steps_between_polls && left % Shape::steps_between_polls < stride && stop != nullptr)
      leave_if_stopped(stop);
  }
}

}  // namespace lockstep
