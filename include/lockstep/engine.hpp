// Prices jobs on the CPU or on a GPU. Where a job runs never changes its results.
#pragma once

#include <atomic>
#include <functional>

#include "lockstep/calibration.hpp"
#include "lockstep/cluster.hpp"
#include "lockstep/explanation.hpp"
#include "lockstep/job.hpp"

namespace lockstep {

enum class Device { automatic, cpu, cuda, all };
enum class Simd { automatic, scalar, avx2, avx512, neon };

std::string_view to_string(Simd simd);

struct EngineOptions {
  Device device = Device::automatic;  // whichever should finish first, counting the GPU's start and compilation
  int gpu = 0;                        // which CUDA device; `automatic` takes the next if it cannot be used
  int threads = 0;                    // up to 1024; 0 is one for each usable core
  Simd simd = Simd::automatic;
  int block_size = 0;                  // up to 1024; 0 leaves the choice to the engine
  int cuda_streams = 0;                // up to 32; likewise
  std::uint64_t gpu_memory_bytes = 0;  // the most that the engine allocates on each GPU; 0 for no limit
};

struct Control {
  std::function<void(double)> progress = {};  // given the share done, on the calling thread
  const std::atomic<bool>* cancel = nullptr;  // once true, the call throws Cancelled
  std::filesystem::path checkpoint = {};      // a file to resume from, if it exists, and to save to about every 2 s
  Cluster* cluster = nullptr;                 // the processes to share the job with
};

// Keeps threads, the GPU, compiled kernels and fits between calls. Any number of threads may call it at once: each
// works on its own job, helped by those of the engine's threads that are free, and they take turns on a GPU.
class Engine {
 public:
  // Throws JobError for options out of range, and DeviceError for a processor that this machine lacks.
  explicit Engine(const EngineOptions& options = {});
  Engine(Engine&&) noexcept;
  Engine& operator=(Engine&&) noexcept;
  ~Engine();

  Results price(const Job& job, const Control& control = {});

  // Gives the results of `price`, and a page that shows them. For its charts, some paths of the largest trades run
  // again on the CPU. `command` is shown as the way to repeat the run. In a cluster, the other ranks may call `price`.
  Report report(const Job& job, const Control& control = {}, std::string_view command = {},
                const ReportOptions& options = {});

  // Fits each asset that has quotes or a surface, and prices nothing. Throws JobError if there is none. The control's
  // checkpoint and cluster are not used.
  Calibration calibrate(const Job& job, const Control& control = {});
  CalibrationReport report_calibration(const Job& job, const Control& control = {}, std::string_view command = {},
                                       const ReportOptions& options = {});

  // Replays one path on the CPU, wherever the job was priced. Paths count from 0, and a job of one trade needs no id.
  // Throws JobError for an id or a path that the job lacks.
  Explanation explain(const Job& job, const std::optional<std::string>& id, std::uint64_t path) const;

  // Likewise `count` paths from `first` on, as arrays. Throws JobError for a faulty trade too.
  Paths paths(const Job& job, const std::optional<std::string>& id, std::uint64_t first, std::uint64_t count,
              const Control& control = {}) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

struct Gpu {
  std::string name;
  int architecture = 0;  // 90 for compute capability 9.0
  int multiprocessors = 0;
  std::uint64_t memory_bytes = 0;
  std::string uuid = {};          // the same in every process, whatever its number there
  std::string why_unusable = {};  // empty if nothing is known to stand in the way
};

struct Machine {
  int cores = 0;           // that this process may use, within any CPU quota of its container
  std::vector<Simd> simd;  // best last
  std::vector<Gpu> gpus;
  std::string why_no_gpu;
};

Machine this_machine();
int usable_cores();  // as Machine::cores, without starting CUDA

}  // namespace lockstep
