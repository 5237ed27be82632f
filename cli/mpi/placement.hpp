// Shares a machine's GPUs and cores between the ranks on it. Every rank calls both.
#pragma once

#include "cli/mpi/world.hpp"

namespace lockstep::cli {

// `options.gpu` is -1 unless one was named.
void take_gpu(EngineOptions& options, World& world);

// It may widen the binding of this thread, and so of those that it starts.
void take_cores(EngineOptions& options, World& world);

}  // namespace lockstep::cli
