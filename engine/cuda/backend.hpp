// Runs work on a GPU. A build without the CUDA Toolkit has the same interface, and no GPUs.
#pragma once

#include <span>

#include "engine/base/progress.hpp"
#include "engine/cpu/stages.hpp"
#include "engine/plan/panel_task.hpp"
#include "engine/plan/regression_task.hpp"
#include "engine/plan/work.hpp"
#include "models/process/particle_task.hpp"

namespace lockstep {

// On the GPU, or under the engine's own limit. The backend can still take other work.
class OutOfGpuMemory : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

// Starts to compile the kernels that such work would need. Any thread may call it, at any time.
using Foresee = std::function<void(std::span<const Work>)>;

// Is told that a run has had to start compiling.
using OnCompiling = std::function<void(Foresee)>;

class GpuBackend {
 public:
  virtual ~GpuBackend() = default;

  // It adds to the tallies only if all the work is done.
  virtual void run(std::span<const Work> work, Progress& progress, const OnCompiling& on_compiling) = 0;

  virtual std::vector<Rule> train(std::span<const RegressionTask* const> trainings, Progress& progress) = 0;

  // Returns the means at the hats before each step.
  virtual std::vector<double> run_particles(const ParticleTask& task, Progress& progress) = 0;

  virtual PanelSums run_panels(const PanelWork& work, Progress& progress) = 0;

  // Roughly, to compile the kernels that it lacks and to run them.
  virtual std::pair<double, double> expected_seconds(std::span<const Work> work) = 0;
  virtual std::pair<double, double> expected_seconds(const RegressionTask& training) = 0;
  virtual std::pair<double, double> expected_seconds(const ParticleTask& task) = 0;
  virtual std::pair<double, double> expected_seconds(const PanelWork& work) = 0;
  virtual Pace pace() const = 0;  // a first guess
  virtual int ordinal() const = 0;
};

// Throws DeviceError where there is no driver to ask.
std::vector<Gpu> list_gpus();

// Throws DeviceError unless the options' GPU can be used or, with the device left to the engine, any other. The CPU's
// stages check each new kernel, and as many kernels are compiled at once as there are threads. As many again share
// large copies.
std::unique_ptr<GpuBackend> open_gpu(const EngineOptions& options, const Stages& stages, int threads);

}  // namespace lockstep
