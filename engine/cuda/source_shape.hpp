// How a batch's kernel is built: what it unrolls, what it fuses, and how it is launched.
#pragma once

#include "engine/plan/work.hpp"

namespace lockstep {

// The members of the struct Shape that are numbers.
std::vector<std::pair<const char*, u32>> shape_constants(const Batch& batch);

// Of 256 threads that a multiprocessor is to have registers for, or 0 to leave that to the compiler.
u32 least_blocks_forward(const Batch& batch);
u32 least_blocks_back(const Batch& batch);

bool is_ladder(const Batch& batch);

// Whether it is small enough to share a launch, and needs no scratch memory.
bool may_be_packed(const Work& work);

}  // namespace lockstep
