// What a program that embeds the engine waits for: a small call, a cancellation, the command's start, and MPI's ranks.
#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <future>

#include "bench/timing.hpp"
#include "engine/base/progress.hpp"
#include "lockstep/lockstep.hpp"

namespace lockstep::bench {
namespace {

const std::filesystem::path source = LOCKSTEP_SOURCE_DIR;

// Until the next small call has returned, so that work left running counts. The longest wait is the counter `worst_ms`.
void add_cancellation(const char* file, const char* where, Device device) {
  add(fmt::format("cancel/{}/{}", std::filesystem::path(file).stem().string(), where), [=](benchmark::State& state) {
    if (device != Device::cpu && this_machine().gpus.empty()) return state.SkipWithError("no GPU");
    const Job job = read_job(source / file, {.paths = std::uint64_t{1} << 40});
    const Job small = read_job(source / "tests/jobs/european.yaml", {.paths = 1024});
    Engine engine({.device = device});
    for (const Job& warm_up : {read_job(source / file, {.paths = 256}), small}) engine.price(warm_up);
    double worst = 0;
    int delay = 0;
    for ([[maybe_unused]] auto iteration : state) {
      std::atomic<bool> cancel = false;
      auto call = std::async(std::launch::async, [&] { engine.price(job, {.cancel = &cancel}); });
      std::this_thread::sleep_for(std::chrono::milliseconds(delay += 23));
      const Stopwatch watch;
      cancel = true;
      call.wait();
      engine.price(small);
      worst = std::max(worst, watch.seconds());
    }
    state.counters["worst_ms"] = 1000 * worst;
  })->Iterations(10);
}

// Returns the seconds that the command's JSON reports.
double run(const std::string& command) {
  const std::unique_ptr<FILE, int (*)(FILE*)> output(::popen((command + " --format json").c_str(), "r"), ::pclose);
  double seconds = 0;
  for (std::array<char, 256> line{}; std::fgets(line.data(), line.size(), output.get()) != nullptr;) {
    std::sscanf(line.data(), " \"seconds\": %lf", &seconds);
  }
  return seconds;
}

// The whole command, on the GPU. The driver's own cache, which NVRTC would use, is off.
void add_first_run(const std::string& programs, const char* file, bool has_kernel) {
  const std::string name = std::filesystem::path(file).stem();
  add(fmt::format("first_run/{}/{}_cache", name, has_kernel ? "filled" : "empty"), [=](benchmark::State& state) {
    const auto cache = std::filesystem::temp_directory_path() / fmt::format("lockstep-bench-{}", ::getpid());
    const std::string command =
        fmt::format("CUDA_CACHE_DISABLE=1 LOCKSTEP_CACHE_DIR='{}' '{}/lockstep' price '{}' --device cuda",
                    cache.string(), programs, (source / file).string());
    if (this_machine().gpus.empty()) return state.SkipWithError("no GPU");
    if (has_kernel) run(command);
    for ([[maybe_unused]] auto iteration : state) {
      if (!has_kernel) std::filesystem::remove_all(cache);
      if (run(command) == 0) return state.SkipWithError("the command failed");
    }
    std::filesystem::remove_all(cache);
  })->Iterations(1);
}

const bool has_embedding_benchmarks = [] {
  for (const char* file : {"configs/asian.yaml", "tests/jobs/long_path.yaml", "tests/jobs/many_assets.yaml",
                           "bench/jobs/wide_basket.yaml"}) {
    add_cancellation(file, "all_cores", Device::cpu);
    add_cancellation(file, "gpu", Device::cuda);
  }
  const std::string programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const char* file : {"configs/asian.yaml", "tests/jobs/european.yaml", "configs/heston.yaml"}) {
    for (const bool has_kernel : {false, true}) add_first_run(programs, file, has_kernel);
  }
  add("command/european/2^16", [=](benchmark::State& state) {
    const std::string command = fmt::format("exec '{}/lockstep' price '{}' --paths 65536", programs,
                                            (source / "tests/jobs/european.yaml").string());
    for ([[maybe_unused]] auto iteration : state) {
      if (run(command) == 0) return state.SkipWithError("the command failed");
    }
  });
  for (const int ranks : {1, usable_cores()}) {
    add(fmt::format("mpi/asian/{}_ranks/2^23", ranks), [=](benchmark::State& state) {
      const std::string command = fmt::format(
          "mpirun --allow-run-as-root --use-hwthread-cpus -n {} '{}/lockstep-mpi' price '{}' --paths 8388608 --device "
          "cpu --threads 1",
          ranks, programs, (source / "configs/asian.yaml").string());
      for ([[maybe_unused]] auto iteration : state) {
        if ((state.counters["pricing_seconds"] = run(command)) == 0) return state.SkipWithError("mpirun failed");
      }
    })->Iterations(1);
  }
  return true;
}();

}  // namespace
}  // namespace lockstep::bench
