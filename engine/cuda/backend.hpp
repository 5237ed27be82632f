// Runs work on a GPU. A build without the CUDA Toolkit has the same interface, and no GPUs.
#pragma once

#include <span>

#include "engine/cpu/stages.hpp"
#include "engine/cpu/thread_pool.hpp"
#include "engine/plan/batch.hpp"
#include "engine/plan/progress.hpp"

namespace lockstep {

class GpuBackend {
 public:
  virtual ~GpuBackend() = default;

  virtual void run(std::span<const Work> work, Progress& progress) = 0;

  // Roughly, with the kernels that would have to be compiled.
  virtual double expected_seconds(std::span<const Work> work) = 0;
};

// Both throw DeviceError where there is no usable GPU. The CPU's stages check each new kernel, and its threads compile.
std::vector<Gpu> list_gpus();
std::unique_ptr<GpuBackend> open_gpu(const EngineOptions& options, const Stages& stages, ThreadPool& threads);

}  // namespace lockstep
