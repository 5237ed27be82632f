// Sizes and issues launches. Memory use depends on the batch, never on the number of paths.
#include "engine/cuda/launcher.hpp"

#include <algorithm>
#include <utility>

#include "engine/cuda/source.hpp"
#include "rng/mrg32k3a_jump.hpp"
#include "rng/twister_jump.hpp"

namespace lockstep {
namespace {

// In Black-Scholes steps: some 15 ms on an H100, which bounds the wait for progress or cancellation.
constexpr double launch_cost = 0x1p32;
constexpr u64 scratch_bytes = u64{192} << 20;      // for a ladder's states, and for twisters' words
constexpr u64 least_split_tiles = 64;              // fewer are not worth a launch of their own
constexpr u64 least_twister_words = u64{1} << 19;  // fewer are made sooner than a jump

u64 divide_up(u64 a, u64 b) { return (a + b - 1) / b; }

// Copies keep the atomic additions of a large run from queueing on one cache line.
u32 tally_copies(const Work& work) { return is_ladder(*work.batch) || work.tiles < 1024 ? 1 : 8; }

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

std::vector<Launch> Launcher::upload(std::span<const KernelWork> items) {
  const auto padded = [](const std::vector<double>& array) { return array.size() + array.size() % 2; };
  std::size_t count = 0;
  tally_count_ = 0;
  for (const KernelWork& item : items) {
    const Batch& batch = *item.work.batch;
    count += padded(batch.header) + padded(batch.rows) + padded(batch.tables) + padded(batch.terms);
    tally_count_ += batch.trades.size() * tally_copies(item.work);
  }
  const Stream& stream = queues_.front().stream;
  double* const device = numbers_.reserve(count, stream);
  Tally* tallies = tallies_.reserve(tally_count_, stream);
  stream.clear(tallies, tally_count_);

  std::vector<double> numbers;
  numbers.reserve(count);
  const auto place = [&](const std::vector<double>& array) {
    const std::size_t start = numbers.size();
    numbers.insert(numbers.end(), array.begin(), array.end());
    numbers.resize(start + padded(array));
    return device + start;
  };
  std::vector<Launch> launches;
  for (const KernelWork& item : items) {
    const Batch& batch = *item.work.batch;
    Launch& launch = launches.emplace_back();
    launch.header = place(batch.header);
    launch.rows = place(batch.rows);
    launch.tables = place(batch.tables);
    launch.terms = place(batch.terms);
    launch.paths = batch.paths;
    launch.steps = batch.steps();
    launch.lane_paths = batch.lane_paths();
    launch.trades = static_cast<u32>(batch.trades.size());
    launch.tallies = tallies;
    launch.tally_copies = tally_copies(item.work);
    launch.end_chunk =
        std::min((item.work.first_tile + item.work.tiles) * tile_chunks, divide_up(batch.lanes(), chunk_lanes));
    launch.jumps = stream_jumps();
    tallies += std::size_t{launch.trades} * launch.tally_copies;
  }
  stream.upload<double>(device, numbers);
  stream.wait();
  return launches;
}

u64 Launcher::most_tiles(const Batch& batch) const {
  u64 tiles = std::max(static_cast<u64>(launch_cost / batch.tile_cost()), u64{4} * tuning_.multiprocessors);
  if (is_ladder(batch)) {
    tiles = std::min<u64>(tiles, scratch_bytes / (sizeof(double) * batch.states * batch.lane_paths() * tile_lanes));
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
  if (is_ladder(batch)) launch.states = queue.states.reserve(lanes * batch.states * batch.lane_paths(), queue.stream);
  queue.stream.launch(item.kernels->kernel("price"), blocks(lanes), block, launch);
  if (is_ladder(batch)) {
    const u32 teams = std::clamp(tuning_.multiprocessors * 4096 / launch.trades, 1U, launch.chunks);
    queue.stream.launch(item.kernels->kernel("settle"), blocks(u64{teams} * launch.trades), block, launch, teams);
  }
}

void Launcher::launch_mrg(const KernelWork& item, Launch launch, Progress& progress) {
  const Work& work = item.work;
  const u64 share = std::max(divide_up(work.tiles, queues_.size()), least_split_tiles);
  const u64 tiles = std::min(share, most_tiles(*work.batch));
  for (u64 done = 0; done < work.tiles; done += tiles) {
    launch.first_chunk = (work.first_tile + done) * tile_chunks;
    launch.chunks = launch.run_chunks = static_cast<u32>(std::min(tiles, work.tiles - done)) * tile_chunks;
    launch.first_stream = make_mrg32k3a(work.batch->seed, launch.first_chunk * chunk_lanes);
    launch_paths(item, launch, next_queue(), progress);
  }
}

// Each twister owns an equal span of the tiles, and every round fills the buffer with the next few of each span.
void Launcher::launch_twisters(const KernelWork& item, Launch launch, Progress& progress) {
  const Work& work = item.work;
  const u64 tile_words = work.batch->path_draws() * tile_lanes;
  const u64 room = std::clamp<u64>(scratch_bytes / (tile_words * sizeof(u32)), 1, most_tiles(*work.batch));
  const u64 wanted = std::min({room, u64{4} * tuning_.multiprocessors, work.tiles * tile_words / least_twister_words});
  const u64 span = divide_up(work.tiles, std::max<u64>(wanted, 1));
  const auto twisters = static_cast<u32>(divide_up(work.tiles, span));
  const u64 round_tiles = std::min(span, room / twisters);

  Queue& queue = next_queue();
  queue.busy = true;
  const Stream& stream = queue.stream;
  TwisterState* states = queue.twisters.reserve(twisters, stream);
  u32* words = queue.words.reserve(twisters * round_tiles * tile_words, stream);
  const TwisterState first = make_mt19937(work.batch->seed, 0, work.first_tile * tile_words);
  stream.upload<TwisterState>(states, {&first, 1});
  JumpPolynomial jump = {};
  for (u32 ready = 1; ready < twisters; ready *= 2) {
    jump = ready == 1 ? jump_polynomial(span * tile_words) : doubled(jump);
    stream.launch(item.twisters->kernel("jump_twisters"), std::min(ready, twisters - ready), tuning_.twister_jump_block,
                  states, states + ready, jump);
  }

  launch.words = words;
  launch.run_stride = span * tile_chunks;
  for (u64 done = 0; done < span; done += round_tiles) {
    const u64 tiles = std::min(round_tiles, span - done);
    stream.launch(item.twisters->kernel("run_twisters"), twisters, tuning_.twister_block, states, words,
                  tiles * tile_words);
    launch.first_chunk = (work.first_tile + done) * tile_chunks;
    launch.run_chunks = static_cast<u32>(tiles) * tile_chunks;
    launch.chunks = launch.run_chunks * twisters;
    launch_paths(item, launch, queue, progress);
  }
}

void Launcher::download(std::span<const KernelWork> items, std::span<const Launch> launches) {
  std::vector<Tally> tallies(tally_count_);
  queues_.front().stream.download<Tally>(tallies, tallies_.data());
  auto copy = tallies.begin();
  for (std::size_t i = 0; i < items.size(); ++i) {
    for (u32 k = 0; k < launches[i].trades * launches[i].tally_copies; ++k) {
      items[i].work.tallies[k / launches[i].tally_copies].add(*copy++);
    }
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
    if (items[i].work.batch->generator == Generator::mt19937) {
      launch_twisters(items[i], launches[i], progress);
    } else {
      launch_mrg(items[i], launches[i], progress);
    }
  }
  drain(true);
  download(items, launches);
}

}  // namespace lockstep
