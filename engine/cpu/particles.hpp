// Runs the particles of a leverage function on the CPU.
#pragma once

#include "engine/base/thread_pool.hpp"
#include "engine/cpu/stages.hpp"
#include "models/process/particle_task.hpp"

namespace lockstep {

// The most that it can keep busy.
u32 particle_threads(const ParticleTask& task);

// Returns the means at the hats before each step.
std::vector<double> run_particles_on_cpu(const ParticleTask& task, const Stages& stages, ThreadPool& threads,
                                         Progress& progress);

}  // namespace lockstep
