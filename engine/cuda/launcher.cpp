// Sizes and issues launches. Memory use depends on the batch, never on the number of paths.
#include "engine/cuda/launcher.hpp"

#include <algorithm>
#include <utility>

#include "engine/cuda/source.hpp"
#include "engine/program/pool.hpp"
#include "rng/mrg32k3a_jump.hpp"
#include "rng/sobol_directions.hpp"

namespace lockstep {
namespace {

// In Black-Scholes steps: some 15 ms on an H100, which bounds the wait for progress or cancellation.
constexpr double launch_cost = 0x1p32;
constexpr u64 least_split_tiles = 64;  // fewer are not worth a launch of their own

// Copies keep the atomic additions of a large run from queueing on one cache line. Replicates do that as well.
u32 tally_copies(const Work& work) {
  const u32 replicates = work.batch->chunking.replicates;
  return replicates > 1 || is_ladder(*work.batch) || work.tiles < 1024 ? replicates : 8;
}

// Calls visit(array, pointer to it in the launch) for each of the batch's arrays.
template <class Visit>
void each_array(const Batch& batch, Launch& launch, const Visit& visit) {
  visit(batch.header, launch.header);
  visit(batch.rows, launch.rows);
  visit(batch.tables, launch.tables);
  visit(batch.terms, launch.terms);
  visit(batch.scrambles, launch.scrambles);
  visit(batch.bridge.steps, launch.bridge_steps);
  visit(batch.bridge.splits, launch.bridge_splits);
}

}  // namespace

const MrgJump* Launcher::stream_jumps() {
  if (jumps_.data() != nullptr) return jumps_.data();
  std::vector<MrgJump> table;
  for (const MrgJump& step : {mrg_stream_jump(1), mrg_stream_jump(jump_table_size)}) {
    table.push_back(mrg_stream_jump(0));
    for (u32 i = 1; i < jump_table_size; ++i) table.push_back(table.back() * step);
  }
  const Stream& stream = queues_.front().stream;
  stream.upload<MrgJump>(jumps_.reserve(table.size(), stream), table);
  return jumps_.data();
}

const SobolDirections* Launcher::directions(u32 dimensions) {
  if (dimensions > dimensions_) {
    const Stream& stream = queues_.front().stream;
    dimensions_ = 0;
    stream.upload<SobolDirections>(directions_.reserve(dimensions, stream), {sobol_directions(dimensions), dimensions});
    dimensions_ = dimensions;
  }
  return directions_.data();
}

std::vector<Launch> Launcher::upload(std::span<const KernelWork> items) {
  const auto padded = [](const auto& array) { return (std::span(array).size_bytes() + 15) / 16 * 16; };
  std::vector<Launch> launches(items.size());
  std::size_t size = 0;
  u32 dimensions = 0;
  tally_count_ = 0;
  for (const KernelWork& item : items) {
    const Batch& batch = *item.work.batch;
    each_array(batch, launches.front(), [&](const auto& array, auto&) { size += padded(array); });
    tally_count_ += batch.trades.size() * tally_copies(item.work);
    if (batch.generator == Generator::sobol) dimensions = std::max(dimensions, batch.dimensions());
  }
  const Stream& stream = queues_.front().stream;
  char* const device = arrays_.reserve(size, stream);
  Tally* tallies = tallies_.reserve(tally_count_, stream);
  stream.clear(tallies, tally_count_);

  std::string bytes;
  bytes.reserve(size);
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Work& work = items[i].work;
    const Batch& batch = *work.batch;
    Launch& launch = launches[i];
    each_array(batch, launch, [&]<class T>(const std::vector<T>& array, const T*& pointer) {
      const std::size_t start = bytes.size();
      pointer = reinterpret_cast<const T*>(device + start);
      bytes.append(bytes_of(std::span(array))).resize(start + padded(array));
    });
    launch.chunking = batch.chunking;
    launch.seed = batch.seed;
    launch.steps = batch.steps();
    launch.trades = static_cast<u32>(batch.trades.size());
    launch.tallies = tallies;
    launch.tally_copies = tally_copies(work);
    launch.end_chunk = (work.first_tile + work.tiles) * tile_chunks;
    launch.jumps = stream_jumps();
    launch.directions = directions(dimensions);
    tallies += std::size_t{launch.trades} * launch.tally_copies;
  }
  stream.upload<char>(device, bytes);
  stream.wait();
  return launches;
}

u64 Launcher::most_tiles(const Batch& batch) const {
  u64 tiles = std::max(static_cast<u64>(launch_cost / batch.tile_cost()), u64{4} * tuning_.multiprocessors);
  if (is_ladder(batch)) {
    tiles = std::min<u64>(
        tiles, scratch_bytes / (sizeof(double) * batch.twins * batch.states * batch.lane_samples() * tile_lanes));
  }
  return std::clamp<u64>(tiles, 1, jump_table_size * jump_table_size / tile_lanes);
}

void Launcher::launch_paths(const KernelWork& item, Launch launch, Queue& queue, Progress& progress) {
  const Batch& batch = *item.work.batch;
  if (queue.pending_cost > launch_cost / 2) {
    queue.stream.wait();
    progress.advance(std::exchange(queue.pending_cost, 0));
    progress.report();
  }
  queue.pending_cost += batch.tile_cost() * launch.chunks / tile_chunks;
  queue.busy = true;

  const u64 lanes = u64{launch.chunks} * chunk_lanes;
  const u32 block = tuning_.block_size;
  const auto blocks = [&](u64 threads) { return static_cast<u32>(divide_up(threads, block)); };
  if (is_ladder(batch))
    launch.states = queue.states.reserve(lanes * batch.twins * batch.states * batch.lane_samples(), queue.stream);
  queue.stream.launch(item.kernels->kernel("price"), blocks(lanes), block, launch);
  if (is_ladder(batch)) {
    const u32 period = batch.chunking.replicates * tile_chunks;
    const u32 teams = std::min((tuning_.multiprocessors * 4096 / launch.trades / period + 1) * period, launch.chunks);
    queue.stream.launch(item.kernels->kernel("settle"), blocks(u64{teams} * launch.trades), block, launch, teams);
  }
}

void Launcher::launch_inline(const KernelWork& item, Launch launch, Progress& progress) {
  const Work& work = item.work;
  const u64 share = std::max(divide_up(work.tiles, queues_.size()), least_split_tiles);
  const u64 tiles = std::min(share, most_tiles(*work.batch));
  for (u64 done = 0; done < work.tiles; done += tiles) {
    launch.first_chunk = (work.first_tile + done) * tile_chunks;
    launch.chunks = launch.run_chunks = static_cast<u32>(std::min(tiles, work.tiles - done)) * tile_chunks;
    if (work.batch->generator == Generator::mrg32k3a)
      launch.first_stream = make_mrg32k3a(work.batch->seed, launch.first_chunk * chunk_lanes);
    launch_paths(item, launch, next_queue(), progress);
  }
}

void Launcher::download(std::span<const KernelWork> items, std::span<const Launch> launches) {
  std::vector<Tally> tallies(tally_count_);
  queues_.front().stream.download<Tally>(tallies, tallies_.data());
  auto copy = tallies.begin();
  for (std::size_t i = 0; i < items.size(); ++i) {
    const u32 copies = launches[i].tally_copies / launches[i].chunking.replicates;
    for (u32 k = 0; k < launches[i].trades * launches[i].tally_copies; ++k)
      items[i].work.tallies[k / copies].add(*copy++);
  }
}

void Launcher::run(std::span<const KernelWork> items, Progress& progress) {
  // A call that was cancelled or failed may have left launches running.
  const auto drain = [&](bool counts) {
    for (Queue& queue : queues_) {
      if (std::exchange(queue.busy, false)) queue.stream.wait();
      const double cost = std::exchange(queue.pending_cost, 0);
      if (counts) progress.advance(cost);
    }
  };
  drain(false);
  launches_ = 0;
  const std::vector<Launch> launches = upload(items);
  for (std::size_t i = 0; i < items.size(); ++i) {
    switch (items[i].work.batch->generator) {
      case Generator::mt19937: launch_mt19937(items[i], launches[i], progress); break;
      case Generator::mt2203: launch_mt2203(items[i], launches[i], progress); break;
      default: launch_inline(items[i], launches[i], progress);
    }
  }
  drain(true);
  download(items, launches);
}

}  // namespace lockstep
