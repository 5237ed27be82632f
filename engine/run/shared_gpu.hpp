// One GPU, on which an engine's callers take turns. It is opened when first needed, and afresh after a failure.
#pragma once

#include <condition_variable>
#include <future>
#include <list>

#include "engine/cuda/backend.hpp"

namespace lockstep {

class SharedGpu {
 public:
  SharedGpu(const EngineOptions& options, const Stages& stages, int threads)
      : options_(options), stages_(stages), threads_(threads) {}

  std::string name() const { return "cuda:" + std::to_string(ordinal_); }
  bool is_open() const { return is_open_; }

  // Returns task(backend), once those who came earlier have had their turn. Throws DeviceError.
  template <class Task>
  auto use(Progress& progress, const Task& task) {
    const Turn turn(*this, progress);
    try {
      if (!backend_) {
        if (!opening_.valid())
          opening_ = std::async(std::launch::async, open_gpu, options_, std::cref(stages_), threads_);
        progress.wait_for(opening_);
        backend_ = opening_.get();
        ordinal_ = backend_->ordinal();
      }
      is_open_ = true;
      return task(*backend_);
    } catch (const OutOfGpuMemory&) {
      throw;
    } catch (const DeviceError&) {
      is_open_ = false;
      backend_.reset();
      throw;
    }
  }

 private:
  class Turn {
   public:
    Turn(SharedGpu& gpu, Progress& progress) : Turn(gpu) {
      const auto is_first = [&] { return gpu.line_.front() == this; };
      while (true) {
        if (std::unique_lock lock(gpu.mutex_); gpu.moved_.wait_for(lock, Progress::patience, is_first)) return;
        progress.poll();
      }
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
      const std::lock_guard lock(gpu_.mutex_);
      gpu_.line_.remove(this);
      gpu_.moved_.notify_all();
    }

   private:
    // Once this has returned, the destructor runs even if the wait throws.
    explicit Turn(SharedGpu& gpu) : gpu_(gpu) {
      const std::lock_guard lock(gpu.mutex_);
      gpu.line_.push_back(this);
    }

    SharedGpu& gpu_;
  };

  EngineOptions options_;
  const Stages& stages_;
  int threads_;
  std::atomic<int> ordinal_ = options_.gpu;
  std::mutex mutex_;
  std::condition_variable moved_;
  std::list<const Turn*> line_;
  std::future<std::unique_ptr<GpuBackend>> opening_;  // apart, so that a call can be cancelled meanwhile
  std::unique_ptr<GpuBackend> backend_;
  std::atomic<bool> is_open_ = false;
};

}  // namespace lockstep
