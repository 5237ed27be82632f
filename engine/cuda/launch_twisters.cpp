// The twisters fill a bounded buffer, which the pricing kernel then reads.
#include <algorithm>

#include "engine/cuda/launcher.hpp"
#include "rng/twister_jump.hpp"

namespace lockstep {
namespace {

constexpr u64 least_twister_words = u64{1} << 19;  // fewer are made sooner than a jump

}  // namespace

u64 Launcher::most_buffered_tiles(const Batch& batch) const {
  return std::clamp<u64>(scratch_bytes / (batch.path_draws() * tile_lanes * sizeof(u32)), 1, most_tiles(batch));
}

// Each twister owns an equal span of the tiles, and every round fills the buffer with the next few of each span.
void Launcher::launch_mt19937(const KernelWork& item, Launch launch, Progress& progress) {
  const Work& work = item.work;
  const u64 tile_words = work.batch->path_draws() * tile_lanes;
  const u64 room = most_buffered_tiles(*work.batch);
  const u64 wanted = std::min({room, u64{4} * tuning_.multiprocessors, work.tiles * tile_words / least_twister_words});
  const u64 span = divide_up(work.tiles, std::max<u64>(wanted, 1));
  const auto twisters = static_cast<u32>(divide_up(work.tiles, span));
  const u64 round_tiles = std::min(span, room / twisters);

  Queue& queue = next_queue();
  queue.busy = true;
  const Stream& stream = queue.stream;
  TwisterState<>* states = queue.twisters.reserve(twisters, stream);
  u32* words = queue.words.reserve(twisters * round_tiles * tile_words, stream);
  const TwisterState<> first = make_mt19937(work.batch->seed, 0, work.first_tile * tile_words);
  stream.upload<TwisterState<>>(states, {&first, 1});
  const Gf2Modulus modulus = characteristic_polynomial(Mt19937());
  Gf2Polynomial power;
  std::array<u64, twister_degree<Mt19937> / 64 + 1> jump = {};
  for (u32 ready = 1; ready < twisters; ready *= 2) {
    power = ready == 1 ? modulus.power_of_x(span * tile_words) : modulus.squared(power);
    std::copy(power.begin(), power.end(), jump.begin());
    stream.launch(item.twisters->kernel("jump_mt19937"), std::min(ready, twisters - ready), tuning_.twister_jump_block,
                  states, states + ready, jump);
  }

  launch.words = words;
  launch.run_stride = span * tile_chunks;
  for (u64 done = 0; done < span; done += round_tiles) {
    const u64 tiles = std::min(round_tiles, span - done);
    stream.launch(item.twisters->kernel("run_mt19937"), twisters, tuning_.twister_block, states, words,
                  tiles * tile_words);
    launch.first_chunk = (work.first_tile + done) * tile_chunks;
    launch.run_chunks = static_cast<u32>(tiles) * tile_chunks;
    launch.chunks = launch.run_chunks * twisters;
    launch_paths(item, launch, queue, progress);
  }
}

// Tiles take the 256 twisters in turn, so no jump is needed on the way.
void Launcher::launch_mt2203(const KernelWork& item, Launch launch, Progress& progress) {
  const Work& work = item.work;
  const u64 tile_words = work.batch->path_draws() * tile_lanes;
  const u64 room = std::min(most_buffered_tiles(*work.batch), work.tiles);
  std::vector<TwisterState<Mt2203>> first;
  for (u64 tile = work.first_tile; tile < work.first_tile + std::min<u64>(work.tiles, Mt2203::sets); ++tile) {
    first.push_back(make_mt2203(work.batch->seed, tile % Mt2203::sets, tile / Mt2203::sets * tile_words));
  }
  Queue& queue = next_queue();
  queue.busy = true;
  TwisterState<Mt2203>* states = queue.small_twisters.reserve(first.size(), queue.stream);
  queue.stream.upload<TwisterState<Mt2203>>(states, first);
  u32* words = queue.words.reserve(room * tile_words, queue.stream);
  launch.words = words;
  for (u64 done = 0; done < work.tiles; done += launch.chunks / tile_chunks) {
    const u64 tiles = std::min(room, work.tiles - done);
    const u64 next = done % Mt2203::sets;
    const auto twisters = static_cast<u32>(std::min(tiles, Mt2203::sets - next));
    const auto turns = static_cast<u32>(twisters == Mt2203::sets ? tiles / twisters : 1);
    queue.stream.launch(item.twisters->kernel("run_mt2203"), twisters, tuning_.small_twister_block, states + next,
                        words, tile_words, turns);
    launch.first_chunk = (work.first_tile + done) * tile_chunks;
    launch.chunks = launch.run_chunks = twisters * turns * tile_chunks;
    launch_paths(item, launch, queue, progress);
  }
}

}  // namespace lockstep
