// Our generators on one core. Normals come through the engine's own stages, which draw for many paths at once.
#include "bench/timing.hpp"
#include "engine/cpu/normal_source.hpp"
#include "engine/cpu/rows.hpp"
#include "engine/cpu/simd.hpp"
#include "engine/run/walked_trade.hpp"
#include "lockstep/lockstep.hpp"

namespace lockstep::bench {
namespace {

void integers(benchmark::State& state, Generator generator) {
  Draws draws(generator, 1);
  std::vector<std::uint32_t> buffer(4096);
  measure_numbers(state, static_cast<double>(buffer.size()), [&] { draws.integers(buffer); });
}

// Those of the Asian's paths: with the seeks to their streams, and for Sobol's points with the bridge.
void normals(benchmark::State& state, Generator generator) {
  const Job job = read_job(std::filesystem::path(LOCKSTEP_SOURCE_DIR) / "configs/asian.yaml", {.generator = generator});
  const Plan plan = plan_group(group_trades(job.book()).front(), job.book());
  const Batch& batch = plan.batch();
  const auto source = make_normal_source(batch, stages_of(choose_simd(Simd::automatic)), tile_lanes);
  constexpr u32 rows = 6;
  Rows buffer(rows, source->lanes());
  u64 lane = 0;
  measure_numbers(state, batch.steps() * source->lanes(), [&] {
    source->seek(lane);
    for (u32 row = 0; row < batch.steps(); row += rows) source->fill(buffer[0], rows);
    lane += generator == Generator::mt2203 ? Mt2203::sets * tile_lanes : source->lanes();
  });
}

const bool has_generator_benchmarks = [] {
  for (const std::string name : {"mrg32k3a", "philox", "mt19937", "mt2203", "sobol"}) {
    add("integers/one_core/" + name, [=](benchmark::State& state) { integers(state, read_generator(name, "")); });
    add("normals/one_core/" + name, [=](benchmark::State& state) { normals(state, read_generator(name, "")); });
  }
  return true;
}();

}  // namespace
}  // namespace lockstep::bench
