// Adds to a counter that many threads share.
#pragma once

#include "numerics/lane.hpp"

namespace lockstep {

__device__ __forceinline__ void add_atomically(i64& counter, i64 amount) {
  if (amount != 0) atomicAdd(reinterpret_cast<u64*>(&counter), amount);
}

}  // namespace lockstep
