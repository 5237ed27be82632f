// Finds GPUs, and provides each batch with a kernel that has been seen to agree with the CPU.
#include "engine/cuda/backend.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "engine/cpu/walker.hpp"
#include "engine/cuda/compiler.hpp"
#include "engine/cuda/launcher.hpp"
#include "engine/cuda/source.hpp"

namespace lockstep {
namespace {

Tuning tuning_for(const EngineOptions& options, const Gpu& gpu) {
  Tuning tuning;
  tuning.multiprocessors = gpu.multiprocessors;
  if (options.cuda_streams > 0) tuning.streams = options.cuda_streams;
  if (options.block_size > 0) {
    tuning.twister_block = tuning.twister_jump_block = tuning.small_twister_block = options.block_size;
    // The hardware runs whole warps whatever is asked for, and the pricing kernel uses every lane of them.
    tuning.block_size = (options.block_size + chunk_lanes - 1) / chunk_lanes * chunk_lanes;
  }
  return tuning;
}

bool agree(const Tally& a, const Tally& b) {
  return rounded(a.deviations) == rounded(b.deviations) && rounded(a.squares) == rounded(b.squares) &&
         a.paid == b.paid && a.largest_squares == b.largest_squares && a.undefined_chunk == b.undefined_chunk;
}

class CudaBackend final : public GpuBackend {
 public:
  CudaBackend(const EngineOptions& options, const Gpu& gpu, const Stages& stages, ThreadPool& threads)
      : stages_(stages),
        threads_(threads),
        tuning_(tuning_for(options, gpu)),
        compiler_(gpu.architecture),
        context_(options.gpu) {
    const Context::Scope scope(context_);
    launcher_.emplace(tuning_);
  }
  CudaBackend(const CudaBackend&) = delete;
  CudaBackend& operator=(const CudaBackend&) = delete;

  ~CudaBackend() override {
    const Context::Scope scope(context_);
    launcher_.reset();
    modules_.clear();
  }

  void run(std::span<const Work> work, Progress& progress) override {
    const Context::Scope scope(context_);
    const std::vector<std::string> sources = sources_of(work);
    const Module* twisters = load_twisters(work);
    compile(uncompiled(work, sources), twisters, progress);
    std::vector<KernelWork> items;
    for (std::size_t i = 0; i < work.size(); ++i) items.push_back({work[i], &modules_.at(sources[i]), twisters});
    launcher_->run(items, progress);
  }

  double expected_seconds(std::span<const Work> work) override {
    const Context::Scope scope(context_);
    const std::vector<std::string> sources = sources_of(work);
    const std::size_t kernels = uncompiled(work, sources).size();
    double seconds = 1e-4 + (kernels == 0 ? 0 : 0.5 * std::max(1.0, static_cast<double>(kernels) / threads_.size()));
    // Most GPUs have a small share of an H100's double-precision speed.
    for (const Work& item : work) seconds += 2e-5 + item.cost() * 4e-9 / tuning_.multiprocessors;
    return seconds;
  }

 private:
  struct Needed {
    const std::string* source;
    const Batch* batch;
  };

  std::vector<std::string> sources_of(std::span<const Work> work) const {
    std::vector<std::string> sources;
    // Blocks of up to 256 threads leave a thread all the registers that it can use, so three kernels serve all sizes.
    const u32 bound = std::bit_ceil(std::max(256U, tuning_.block_size));
    for (const Work& item : work) sources.push_back(kernel_source(*item.batch, bound));
    return sources;
  }

  // Loads what the disk cache has, and returns the rest, once each.
  std::vector<Needed> uncompiled(std::span<const Work> work, const std::vector<std::string>& sources) {
    std::vector<Needed> needed;
    for (std::size_t i = 0; i < work.size(); ++i) {
      const auto same = [&](const Needed& other) { return *other.source == sources[i]; };
      if (modules_.contains(sources[i]) || std::any_of(needed.begin(), needed.end(), same)) continue;
      if (const std::optional<std::string> cubin = compiler_.find(sources[i])) {
        modules_.emplace(sources[i], *cubin);
      } else {
        needed.push_back({&sources[i], work[i].batch});
      }
    }
    return needed;
  }

  // The check of the first kernel that reads their words covers the twisters too.
  const Module* load_twisters(std::span<const Work> work) {
    const auto uses_them = [](const Work& item) { return is_twister(item.batch->generator); };
    if (std::none_of(work.begin(), work.end(), uses_them)) return nullptr;
    if (!modules_.contains(twisters_source)) {
      std::optional<std::string> cubin = compiler_.find(twisters_source);
      if (!cubin) compiler_.keep(twisters_source, cubin.emplace(compiler_.compile(twisters_source)));
      modules_.emplace(twisters_source, *cubin);
    }
    return &modules_.at(twisters_source);
  }

  // Users bring their own compiler and driver, so a new kernel is kept only if its first tile matches the CPU's.
  void compile(const std::vector<Needed>& needed, const Module* twisters, Progress& progress) {
    if (needed.empty()) return;
    std::vector<std::string> cubins(needed.size());
    std::vector<std::vector<Tally>> expected(needed.size());
    threads_.for_each(needed.size(), [&](std::size_t i) {
      progress.advance(0);
      cubins[i] = compiler_.compile(*needed[i].source);
      expected[i].resize(needed[i].batch->tally_count());
      Walker(*needed[i].batch, stages_, tile_lanes).run_tile(0, expected[i].data());
    });
    for (std::size_t i = 0; i < needed.size(); ++i) {
      Module module(cubins[i]);
      std::vector<Tally> found(expected[i].size());
      const KernelWork trial = {{needed[i].batch, 0, 1, found.data()}, &module, twisters};
      Progress uncounted;
      launcher_->run({&trial, 1}, uncounted);
      if (!std::equal(found.begin(), found.end(), expected[i].begin(), agree)) {
        throw DeviceError("a newly compiled kernel disagrees with the CPU, so it was not used; price on the CPU");
      }
      compiler_.keep(*needed[i].source, cubins[i]);
      modules_.emplace(*needed[i].source, std::move(module));
    }
  }

  const Stages& stages_;
  ThreadPool& threads_;
  Tuning tuning_;
  Compiler compiler_;
  Context context_;
  std::unordered_map<std::string, Module> modules_;  // by source
  std::optional<Launcher> launcher_;
};

Gpu describe(int ordinal) {
  CUdevice device = 0;
  check(driver().cuDeviceGet(&device, ordinal));
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    check(driver().cuDeviceGetAttribute(&value, which, device));
    return value;
  };
  std::array<char, 256> name{};
  std::size_t memory = 0;
  check(driver().cuDeviceGetName(name.data(), name.size(), device));
  check(driver().cuDeviceTotalMem(&memory, device));
  return {name.data(),
          10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
              attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
          attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT), memory};
}

}  // namespace

std::vector<Gpu> list_gpus() {
  check(driver().cuInit(0));
  int version = 0;
  check(driver().cuDriverGetVersion(&version));
  if (version / 1000 < CUDA_VERSION / 1000) {
    throw DeviceError(
        fmt::format("the driver supports CUDA {}, and this build needs {}", version / 1000, CUDA_VERSION / 1000));
  }
  int count = 0;
  check(driver().cuDeviceGetCount(&count));
  std::vector<Gpu> gpus(count);
  for (int i = 0; i < count; ++i) gpus[i] = describe(i);
  return gpus;
}

std::unique_ptr<GpuBackend> open_gpu(const EngineOptions& options, const Stages& stages, ThreadPool& threads) {
  const std::vector<Gpu> gpus = list_gpus();
  if (options.gpu < 0 || options.gpu >= std::ssize(gpus)) {
    throw DeviceError(fmt::format("there is no cuda:{}; this machine has {} GPU(s)", options.gpu, gpus.size()));
  }
  return std::make_unique<CudaBackend>(options, gpus[options.gpu], stages, threads);
}

}  // namespace lockstep
