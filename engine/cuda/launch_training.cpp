// The trace stays on the GPU. Only each date's sums come back, for the host to solve.
#include "engine/cuda/launcher.hpp"

namespace lockstep {
namespace {

// These follow the trace.
u64 lasting_values(const KernelTraining& item) { return item.tiles * lasting_states * tile_lanes; }

u64 traced_values(const KernelTraining& item) { return item.tiles * item.task->tile_values(); }

// A date has up to four fits.
u64 all_sums(const KernelTraining& item) { return u64{item.task->sum_count()} * 4 * item.task->dates(); }

Rule fit(const KernelTraining& item, RegressionRule scales, double* trace, i64* sums, const Staging::Slot& slot,
         Progress& progress) {
  double* const lasting = trace + traced_values(item);
  CUfunction back = item.kernels->kernel("back");
  return item.task->fit(std::move(scales), [&](const StepBack& step, std::span<i64> found) {
    slot.stream().launch(back, static_cast<u32>(step.tiles_of(item.tiles)), tile_lanes, step, trace, lasting, sums);
    slot.download(sums, found.size_bytes());
    std::copy_n(reinterpret_cast<const i64*>(slot.data()), found.size(), found.begin());
    sums += found.size();
    progress.poll();
  });
}

}  // namespace

void Launcher::trace(const KernelTraining& item, Launch launch, Progress& progress) {
  const auto& [task, tiles, kernels] = item;
  // A training tile has half the lanes of others.
  const u64 most = tile_lanes / tile_pairs * tuning_.rates.launch_tiles(task->batch(), tuning_.streams);
  for (u64 done = 0; done < tiles; done += most) {
    Queue& queue = next_queue();
    queue.stream.wait(progress);
    queue.busy = true;
    launch.first_chunk = done * tile_pairs / chunk_lanes;
    queue.stream.launch(kernels->kernel("trace"), static_cast<u32>(std::min(most, tiles - done)), tile_pairs, launch,
                        task->tile_values());
    launch.states += most * task->tile_values();
  }
}

std::vector<Rule> Launcher::train(std::span<const KernelTraining> items, Progress& progress) {
  std::vector<KernelWork> batches;
  std::vector<u64> first_values = {0};
  std::vector<u64> first_sums = {0};
  for (const KernelTraining& item : items) {
    batches.push_back(
        {{.batch = &item.task->batch(), .first_tile = 0, .tiles = 1, .tallies = nullptr, .counters = nullptr},
         item.kernels,
         nullptr});
    first_values.push_back(first_values.back() + traced_values(item) + lasting_values(item));
    first_sums.push_back(first_sums.back() + all_sums(item));
  }
  auto [launches, shipment] = lay_out(batches);
  shipment.send_until(nullptr, staging_, queues_.front().stream, progress);
  double* const values = trace_.reserve(first_values.back(), queues_.front().stream);
  i64* const sums = counters_.reserve(first_sums.back(), queues_.front().stream);
  std::vector<RegressionRule> scales(items.size());
  const auto prepare = [&](std::size_t i, const Staging::Slot& slot) {
    scales[i] = items[i].task->scales(progress);
    slot.stream().clear(launches[i].states + traced_values(items[i]), lasting_values(items[i]));
    slot.stream().clear(sums + first_sums[i], all_sums(items[i]));
    slot.stream().wait();
  };
  stopping_on_failure([&] {
    for (std::size_t i = 0; i < items.size(); ++i) {
      launches[i].states = values + first_values[i];
      trace(items[i], launches[i], progress);
    }
    staging_.share(items.size(), prepare, progress);
    drain(progress, false);
  });
  std::vector<Rule> rules(items.size());
  const auto fit_one = [&](std::size_t i, const Staging::Slot& slot) {
    rules[i] = fit(items[i], std::move(scales[i]), launches[i].states, sums + first_sums[i], slot, progress);
  };
  staging_.share(items.size(), fit_one, progress);
  return rules;
}

}  // namespace lockstep
