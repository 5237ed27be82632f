// The desk's book on a GPU, with and without its risk.
#include "bench/desk_book.hpp"

#include <cstdlib>
#include <sstream>

#include "bench/timing.hpp"
#include "lockstep/lockstep.hpp"

namespace lockstep::bench {
namespace {

// The first call has an empty kernel cache, and `first_ms` is its time.
void add_desk_book(int trades, const std::string& name, const char* greeks) {
  add(fmt::format("desk/{}/{}", trades, name), [=](benchmark::State& state) {
    ::setenv("LOCKSTEP_CACHE_DIR", "", 1);
    ::setenv("CUDA_CACHE_DISABLE", "1", 1);  // NVRTC's own
    if (this_machine().gpus.empty()) return state.SkipWithError("no GPU");
    std::istringstream text(
        DeskBook().text(trades, fmt::format("simulation: {{paths: 65536}}\ngreeks: [{}]\n", greeks)));
    const Job job = read_job(text, "desk.yaml");
    if (!job.faults().empty()) return state.SkipWithError(job.faults().front().cause.c_str());
    Engine engine({.device = Device::cuda});
    state.counters["first_ms"] = 1000 * engine.price(job).run.seconds;
    for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(engine.price(job));
    state.counters["peak_mb"] = peak_megabytes();
  })->Iterations(trades > 500 ? 1 : 3);
}

const bool has_desk_book_benchmarks = [] {
  for (const int trades : {500, 5000}) {
    add_desk_book(trades, "prices", "");
    add_desk_book(trades, "bumps", "delta, gamma, vega");
    add_desk_book(trades, "inputs", "inputs");
  }
  return true;
}();

}  // namespace
}  // namespace lockstep::bench
