// Lockstep's whole warm pricing call, through the public interface.
#include <fmt/format.h>

#include "bench/timing.hpp"
#include "engine/cpu/simd.hpp"
#include "lockstep/lockstep.hpp"

namespace lockstep::bench {
namespace {

struct Case {
  std::string name;
  std::function<Job(const Simulation&)> job;
  double steps;                         // of one path, over all assets
  int core_paths_log2, gpu_paths_log2;  // all cores take 64 times one core's paths
  Simulation simulation = {};
};

auto file(const char* name) {
  return [=](const Simulation& keys) { return read_job(std::filesystem::path(LOCKSTEP_SOURCE_DIR) / name, keys); };
}

Job strike_ladder(const Simulation& keys) {
  JobSpec spec = {.market = {.rate = 0.05, .assets = {{"A", {.spot = 100, .model = BlackScholes{0.2}}}}},
                  .simulation = keys};
  for (int i = 0; i < 1000; ++i) {
    spec.instruments.push_back(
        {.terms =
             lockstep::Asian{.strike = 100 + (i % 2 == 0 ? 0.05 : -0.05) * i, .expiry = 1.0, .fixings = Count{252}}});
  }
  return Job(spec);
}

void add_case(const Case& item, const std::string& where, const EngineOptions& options, int paths_log2) {
  add(fmt::format("{}/{}/2^{}", item.name, where, paths_log2), [=](benchmark::State& state) {
    if (options.device != Device::cpu && this_machine().gpus.empty()) return state.SkipWithError("no GPU");
    Simulation simulation = item.simulation;
    simulation.paths = std::uint64_t{1} << paths_log2;
    const Job job = item.job(simulation);
    try {
      Engine engine(options);
      measure(state, item.steps * static_cast<double>(*simulation.paths),
              [&] { return engine.price(job).rows[0].price; });
    } catch (const DeviceError& error) {
      state.SkipWithError(error.what());
    }
  });
}

const bool has_pricing_benchmarks = [] {
  const std::vector<Case> cases = {
      {"asian", file("configs/asian.yaml"), 252, 16, 22},
      {"asian_mt19937", file("configs/asian.yaml"), 252, 16, 22, {.generator = Generator::mt19937}},
      {"asian_mt2203", file("configs/asian.yaml"), 252, 16, 22, {.generator = Generator::mt2203}},
      {"asian_philox", file("configs/asian.yaml"), 252, 16, 22, {.generator = Generator::philox}},
      {"asian_single", file("configs/asian.yaml"), 252, 16, 22, {.precision = Precision::single_precision}},
      {"asian_philox_single",
       file("configs/asian.yaml"),
       252,
       16,
       22,
       {.generator = Generator::philox, .precision = Precision::single_precision}},
      {"asian_sobol", file("configs/asian.yaml"), 252, 16, 22, {.generator = Generator::sobol}},
      {"asian_antithetic", file("configs/asian.yaml"), 252, 16, 22, {.antithetic = true}},
      {"asian_control", file("configs/asian.yaml"), 252, 16, 22, {.control_variate = true}},
      {"asian_1000_strikes", strike_ladder, 252, 16, 22},
      {"european", file("tests/jobs/european.yaml"), 1, 22, 30},
      {"small_call", file("tests/jobs/european.yaml"), 1, 16, 16},
      {"bermudan", file("bench/jobs/bermudan_put.yaml"), 50, 20, 20},
      {"bermudan_scripted", file("bench/jobs/scripted_bermudan.yaml"), 50, 20, 20},
      {"american_heston", file("bench/jobs/american_heston.yaml"), 252, 20, 20},
      {"asian_scripted", file("bench/jobs/scripted_asian.yaml"), 252, 16, 22},
      {"long_script", file("bench/jobs/long_script.yaml"), 252, 16, 22},
      {"heston", file("configs/heston.yaml"), 252, 16, 22},
      {"heston_single", file("configs/heston.yaml"), 252, 16, 22, {.precision = Precision::single_precision}},
      {"heston_mt19937", file("configs/heston.yaml"), 252, 16, 22, {.generator = Generator::mt19937}},
      {"slv", file("bench/jobs/slv.yaml"), 252, 16, 22},
      {"rough_bergomi", file("configs/rough_bergomi.yaml"), 252, 16, 22},
      {"autocallable", file("bench/jobs/autocallable.yaml"), 3 * 756, 13, 20},
      {"note_flat", file("bench/jobs/note_flat.yaml"), 3 * 756, 16, 22},
      {"note_autocalled", file("bench/jobs/note_flat.yaml"), 3 * 756, 16, 20},
      {"note_callable", file("bench/jobs/note_callable.yaml"), 3 * 756, 16, 20},
      {"note_rates", file("bench/jobs/note_rates.yaml"), 3 * 756, 16, 22},
      {"bermudan_swaption", file("bench/jobs/bermudan_swaption.yaml"), 9, 20, 20},
      {"note_local", file("bench/jobs/note_local.yaml"), 3 * 756, 16, 22},
  };
  for (const Case& item : cases) {
    add_case(item, "gpu", {.device = Device::cuda}, item.gpu_paths_log2);
    add_case(item, "one_core", {.device = Device::cpu, .threads = 1}, item.core_paths_log2);
    for (const Simd simd : supported_simd()) {
      if (item.name == "asian" || (item.name.starts_with("note") && simd == Simd::avx2)) {
        add_case(item, fmt::format("one_core_{}", to_string(simd)), {.device = Device::cpu, .threads = 1, .simd = simd},
                 item.core_paths_log2);
      }
    }
  }
  const Case& asian = cases.front();
  add_case(asian, "gpu_alone", {.device = Device::cuda}, asian.gpu_paths_log2 + 6);
  add_case(asian, "all_devices", {.device = Device::all}, asian.gpu_paths_log2 + 6);
  add_case(asian, "all_cores", {.device = Device::cpu}, asian.core_paths_log2 + 6);
  return true;
}();

}  // namespace
}  // namespace lockstep::bench
