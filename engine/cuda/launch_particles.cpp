// All steps are queued without waiting for any. Only the hats' numbers come back.
#include "engine/cuda/launcher.hpp"

namespace lockstep {

std::vector<double> Launcher::run_particles(const ParticleTask& task, const Module& kernels, Progress& progress) {
  constexpr std::size_t steps_between_polls = 64;
  const Stream& stream = queues_.front().stream;
  std::vector<double> found(task.steps.size() * hat_numbers);
  // What is read in pairs comes first, and so starts on 16 bytes.
  const std::size_t cell_numbers = std::size_t{2} * table_cells;
  const std::size_t state_numbers = std::size_t{2} * task.particles();
  double* const cells =
      trace_.reserve(cell_numbers + task.step_numbers.size() + state_numbers + task.vols.size() + found.size(), stream);
  double* const numbers = cells + cell_numbers;
  double* const states = numbers + task.step_numbers.size();
  double* const vols = states + state_numbers;
  double* const means = vols + task.vols.size();
  i64* const sums = counters_.reserve(step_particle_sums, stream);
  stream.upload<double>(numbers, task.step_numbers);
  stream.upload<double>(vols, task.vols);
  stream.upload<i64>(sums, task.first_sums());

  CUfunction fit = kernels.kernel("fit_leverage");
  CUfunction move = kernels.kernel("move_particles");
  for (std::size_t step = 0; step < task.steps.size(); ++step) {
    stream.launch(fit, 1, table_cells, task.steps[step], task.particles(), vols, sums, means + step * hat_numbers,
                  cells);
    if (step + 1 == task.steps.size()) break;
    stream.launch(move, task.pairs / particle_tile, particle_tile, task.steps[step + 1], static_cast<u32>(step),
                  numbers + step * task.step_size(), cells, task.start_variance(), states, sums);
    if ((step + 1) % steps_between_polls != 0) continue;
    stream.wait();
    progress.poll();
  }
  stream.download<double>(found, means);
  return found;
}

}  // namespace lockstep
