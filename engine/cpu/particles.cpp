// In each step the threads share out tiles, which the stages of ordinary paths draw for and move.
#include "engine/cpu/particles.hpp"

#include "engine/cpu/rows.hpp"
#include "models/asset.hpp"
#include "rng/path_layout.hpp"

namespace lockstep {
namespace {

// Less would not pay for waking a thread at every step.
constexpr u32 least_tiles_a_thread = 32;

constexpr u32 particle_lanes = 2 * particle_tile;

using ParticleSums = std::array<i64, step_particle_sums>;

// Some tiles of particles, which one thread moves.
class ParticleShare {
 public:
  ParticleShare(const ParticleTask& task, u32 first_tile, u32 tiles)
      : task_(task),
        first_tile_(first_tile),
        tiles_(tiles),
        rows_(log_return_row + 2 * std::size_t{tiles}, particle_lanes) {
    for (u32 tile = 0; tile < tiles; ++tile)
      std::fill_n(rows_[log_return_row + 2 * tile + 1], particle_lanes, task.start_variance());
  }

  // Takes a step, and sums the particles for the next.
  void advance(std::size_t step, const double* cells, const Stages& stages) {
    const StepData data = {.numbers = &task_.step_numbers[step * task_.step_size()], .tables = cells};
    AssetShape shape = {.process = ProcessShape::of<Processes, leveraged_process>()};
    shape.dividends = goes_ex_dividend(shape, data);
    const ParticleStep next = task_.steps[step + 1];
    sums_ = {};
    for (std::size_t tile = 0; tile < tiles_; ++tile) {
      stages.doubles.draw_philox(0, first_particle_stream + (first_tile_ + tile) * particle_tile, 2 * step, normals_[0],
                                 2, {nullptr, particle_tile});
      stages.mirror(normals_[0], mirrored_[0], 2, particle_tile);
      const double* const normals = mirrored_[0];
      // Without a bridge, the stage touches no row before the log return's.
      stages.doubles.advance({.shape = shape,
                              .step = data,
                              .rows = rows_[2 * tile],
                              .normals = {&normals},
                              .keeps_bridge = false,
                              .lanes = particle_lanes});
      const double* const log_returns = rows_[log_return_row + 2 * tile];
      for (u32 i = 0; i < particle_lanes; ++i) {
        const ParticleAmounts particle(next, log_returns[i], log_returns[particle_lanes + i]);
        for (u32 k = 0; k < particle_sums; ++k) sums_[particle.first_sum + k] += particle.amounts[k];
      }
    }
  }

  const ParticleSums& sums() const { return sums_; }

 private:
  const ParticleTask& task_;
  u32 first_tile_, tiles_;
  Rows rows_;  // for each tile, the log returns and the variances
  Rows normals_{2, particle_tile}, mirrored_{2, particle_lanes};
  ParticleSums sums_ = {};
};

}  // namespace

u32 particle_threads(const ParticleTask& task) {
  return std::max(task.pairs / particle_tile / least_tiles_a_thread, 1U);
}

std::vector<double> run_particles_on_cpu(const ParticleTask& task, const Stages& stages, ThreadPool& threads,
                                         Progress& progress) {
  const u32 tiles = task.pairs / particle_tile;
  const u32 count = std::min<u32>(particle_threads(task), threads.size());
  std::vector<ParticleShare> shares;
  shares.reserve(count);
  for (u32 i = 0; i < count; ++i)
    shares.emplace_back(task, tiles * i / count, tiles * (i + 1) / count - tiles * i / count);

  std::vector<double> means(task.steps.size() * hat_numbers);
  Rows cells(2, table_cells);
  ParticleSums sums = task.first_sums();
  for (std::size_t step = 0;; ++step) {
    fit_hats(task.steps[step], sums.data(), task.particles(), &means[step * hat_numbers]);
    if (step + 1 == task.steps.size()) return means;
    task.write_cells(task.steps[step], &means[step * hat_numbers], cells[0]);
    threads.for_each(
        count, [&](std::size_t i) { shares[i].advance(step, cells[0], stages); }, progress);
    sums = {};
    for (const ParticleShare& share : shares) std::ranges::transform(sums, share.sums(), sums.begin(), std::plus());
  }
}

}  // namespace lockstep
