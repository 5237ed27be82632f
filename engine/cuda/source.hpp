// Writes the C++ that is particular to a batch's shape. Only whole numbers made by the engine go into it: no text
// and no number of the user's does.
#pragma once

#include "engine/plan/batch.hpp"

namespace lockstep {

// A struct named Shape, for engine/cuda/kernel/walk.hpp. It is plain C++, and compiles for the host too.
std::string shape_source(const Batch& batch);

// The kernel `price` and, for a ladder, the kernel `settle`, for blocks of up to `block_size` threads.
std::string kernel_source(const Batch& batch, u32 block_size);

inline constexpr const char* twisters_source = "#include \"engine/cuda/kernel/twisters.cuh\"\n";

bool is_ladder(const Batch& batch);

}  // namespace lockstep
