// The bias of single precision: each example's first trade in both precisions, on the same draws.
#include "bench/timing.hpp"
#include "lockstep/lockstep.hpp"

namespace lockstep::bench {
namespace {

const bool has_precision_benchmarks = [] {
  for (const std::string name :
       {"european", "asian", "digital", "barrier", "lookback", "basket", "cliquet", "variance_swap", "autocallable",
        "local_vol", "heston", "bates", "rough_bergomi", "bermudan"}) {
    add("bias/" + name, [=](benchmark::State& state) {
      const auto first_row = [&](Precision precision) {
        const auto file = std::filesystem::path(LOCKSTEP_SOURCE_DIR) / "configs" / (name + ".yaml");
        const Simulation keys = {.paths = 1 << 20, .generator = Generator::mrg32k3a, .precision = precision};
        return Engine({.device = Device::cpu}).price(read_job(file, keys)).rows[0];
      };
      for ([[maybe_unused]] auto iteration : state) {
        const Row row = first_row(Precision::double_precision);
        state.counters["price"] = row.price;
        state.counters["error"] = row.std_error;
        state.counters["bias"] = first_row(Precision::single_precision).price - row.price;
      }
    })->Iterations(1);
  }
  return true;
}();

}  // namespace
}  // namespace lockstep::bench
