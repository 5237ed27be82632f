// How a batch's kernel is built: what it unrolls, what it fuses, and how it is launched.
#pragma once

#include "engine/plan/work.hpp"

namespace lockstep {

// The members of the struct Shape that are numbers.
std::vector<std::pair<const char*, u32>> shape_constants(const Batch& batch);

bool wants_two_blocks(const Batch& batch, u32 members);  // on each multiprocessor

// Of a convoy that a thread has the registers for. See engine/cuda/convoys.hpp.
u32 most_members(const Batch& batch);

// Whether its assets are a loop over local memory, which is several times slower than registers.
bool is_wide(const Batch& batch);

bool is_ladder(const Batch& batch);

// Whether it is small enough to share a launch, and needs no scratch memory.
bool may_be_packed(const Work& work);

}  // namespace lockstep
