// The trace stays on the GPU. Only each date's sums come back, for the host to solve.
#include "engine/cuda/launcher.hpp"

namespace lockstep {

void Launcher::trace(const RegressionTask& training, u64 tiles, const Module& kernels, Launch launch,
                     Progress& progress) {
  const Stream& stream = queues_.front().stream;
  // A training tile has half the lanes of others.
  const u64 most = tile_lanes / tile_pairs * tuning_.rates.launch_tiles(training.batch(), 1);
  for (u64 done = 0; done < tiles; done += most) {
    launch.first_chunk = done * tile_pairs / chunk_lanes;
    stream.launch(kernels.kernel("trace"), static_cast<u32>(std::min(most, tiles - done)), tile_pairs, launch,
                  training.tile_values());
    stream.wait(progress);
    launch.states += most * training.tile_values();
  }
}

Rule Launcher::train(const RegressionTask& training, u64 tiles, const Module& kernels, Progress& progress) {
  const KernelWork item = {
      {.batch = &training.batch(), .first_tile = 0, .tiles = 1, .tallies = nullptr, .counters = nullptr},
      &kernels,
      nullptr};
  Launch launch = upload({&item, 1}, progress).front();
  Queue& queue = queues_.front();
  const Stream& stream = queue.stream;
  const u64 lasting_size = tiles * lasting_states * tile_lanes;
  double* const lasting = trace_.reserve(lasting_size + tiles * training.tile_values(), stream);
  const u64 sums_size = u64{training.sum_count()} * 2 * training.dates();  // a date has up to two fits
  i64* sums = counters_.reserve(sums_size, stream);
  launch.states = lasting + lasting_size;
  queue.busy = true;
  stream.clear(lasting, lasting_size);
  stream.clear(sums, sums_size);
  stopping_on_failure([&] { trace(training, tiles, kernels, launch, progress); });

  CUfunction back = kernels.kernel("back");
  return training.fit([&](const StepBack& step, std::span<i64> found) {
    progress.poll();
    stream.launch(back, static_cast<u32>(tiles), tile_lanes, step, launch.states, lasting, sums);
    stream.download<i64>(found, sums);
    sums += found.size();
  });
}

}  // namespace lockstep
