// Chooses the kernels for some work, and gets their code from the disk cache or the compiler.
#pragma once

#include <future>
#include <map>
#include <semaphore>
#include <unordered_map>

#include "engine/cuda/compiler.hpp"
#include "engine/cuda/convoys.hpp"
#include "engine/cuda/kernel_cache.hpp"
#include "engine/cuda/source_shape.hpp"
#include "lockstep/engine.hpp"

namespace lockstep {

// A kernel, and the work that it is for.
struct KernelChoice {
  std::vector<Convoy> convoys;
  KernelForm form;
  std::shared_ptr<const std::string> source;
};

// Any thread may use it. It needs no CUDA context.
class KernelMaker {
 public:
  // Up to `threads` kernels are compiled at once.
  KernelMaker(const Gpu& gpu, u32 block_size, int threads);
  KernelMaker(const KernelMaker&) = delete;
  KernelMaker& operator=(const KernelMaker&) = delete;
  ~KernelMaker();

  const KernelCache& cache() const { return cache_; }
  u32 block_size() const { return block_size_; }  // see KernelForm

  std::vector<KernelChoice> choose(std::span<const Work> work);

  // On a thread of its own, which goes on if the call is cancelled, so that the next call finds the result.
  std::shared_future<std::string> compile(const std::string& source);

  // Its code has been loaded, so it need not be kept or foreseen.
  void finish(const std::string& source);

  // Starts on the kernels that such work would lack.
  void foresee(std::span<const Work> work);

 private:
  std::shared_ptr<const std::string> source_of(const std::string& shape, const Batch& batch, const KernelForm& form);

  Compiler compiler_;
  KernelCache cache_;
  u32 block_size_;
  std::counting_semaphore<> free_threads_;
  std::atomic<bool> is_closing_ = false;
  std::mutex mutex_;
  std::map<std::pair<std::string, KernelForm>, std::shared_ptr<const std::string>> sources_;  // by shape
  // By source. Those that are finished are empty.
  std::unordered_map<std::string, std::shared_future<std::string>> compiling_;
};

}  // namespace lockstep
