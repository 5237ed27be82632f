// Prices jobs on the CPU or on a GPU. Where a job runs never changes its results.
#pragma once

#include <atomic>
#include <functional>

#include "lockstep/explanation.hpp"
#include "lockstep/job.hpp"

namespace lockstep {

enum class Device { automatic, cpu, cuda };
enum class Simd { automatic, scalar, avx2, avx512 };

std::string_view to_string(Simd simd);

struct EngineOptions {
  Device device = Device::automatic;  // whichever should finish first, counting the GPU's start and compilation
  int gpu = 0;                        // which CUDA device
  int threads = 0;                    // up to 1024; 0 is one for each core
  Simd simd = Simd::automatic;
  int block_size = 0;    // up to 1024; 0 leaves the choice to the engine
  int cuda_streams = 0;  // up to 32; likewise
};

struct Control {
  std::function<void(double)> progress = {};  // given the share done, on the calling thread
  const std::atomic<bool>* cancel = nullptr;  // once true, the call throws Cancelled
};

// Keeps threads, the GPU and compiled kernels between calls. Calls from several threads take turns.
class Engine {
 public:
  // Throws JobError for options out of range, and DeviceError for a processor that this machine lacks.
  explicit Engine(const EngineOptions& options = {});
  Engine(Engine&&) noexcept;
  Engine& operator=(Engine&&) noexcept;
  ~Engine();

  Results price(const Job& job, const Control& control = {});

  // Replays one path on the CPU, wherever the job was priced. Paths count from 0, and a job of one trade needs no id.
  // Throws JobError for an id or a path that the job lacks.
  Explanation explain(const Job& job, const std::optional<std::string>& id, std::uint64_t path) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

struct Gpu {
  std::string name;
  int architecture = 0;  // 90 for compute capability 9.0
  int multiprocessors = 0;
  std::uint64_t memory_bytes = 0;
};

struct Machine {
  int cores = 0;
  std::vector<Simd> simd;  // best last
  std::vector<Gpu> gpus;
  std::string why_no_gpu;
};

Machine this_machine();

}  // namespace lockstep
