// Writes the C++ that is particular to a batch's shape. Only whole numbers made by the engine go into it: no text
// and no number of the user's does.
#pragma once

#include "engine/cuda/source_shape.hpp"
#include "engine/plan/regression_task.hpp"

namespace lockstep {

// A struct named Shape, for engine/cuda/kernel/walk.hpp. It is plain C++, and compiles for the host too.
std::string shape_source(const Batch& batch, const KernelForm& form = {});

// The kernel `price` and, for a ladder, the kernel `settle` or, for a sweep, `back`. With segments, `walk` comes first.
std::string kernel_source(const Batch& batch, const KernelForm& form = {});

// Batches with the same key have the same source. It is far quicker to make.
std::string shape_key(const Batch& batch);

// The kernels `trace` and `back`.
std::string training_source(const RegressionTask& training);

// The kernels that value a netting set, for codes that need at most so many slots: see PanelCode.
std::string panels_source(u32 slots);

inline constexpr const char* twisters_source = "#include \"engine/cuda/kernel/twisters.cuh\"\n";
inline constexpr const char* particles_source =
    "#define LOCKSTEP_STAGED_TABLES\n#define LOCKSTEP_STEPS_ONLY\n#include \"engine/cuda/kernel/particles.cuh\"\n";

}  // namespace lockstep
