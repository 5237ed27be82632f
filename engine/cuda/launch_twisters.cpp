// Places the twisters, and keeps them going from one launch to the next.
#include <algorithm>

#include "engine/cuda/launcher.hpp"
#include "rng/twister_jump.hpp"

namespace lockstep {
namespace {

constexpr u64 least_twister_words = u64{1} << 17;  // fewer are used sooner than a jump is made
constexpr std::size_t most_polynomials = 256;

}  // namespace

// They do not depend on the seed, and a job takes the same few in every round and for every bump.
const JumpPolynomial& Launcher::jump_polynomial(u64 words) {
  if (const auto found = polynomials_.find(words); found != polynomials_.end()) return found->second;
  const Gf2Modulus modulus = characteristic_polynomial(Mt19937());
  const auto half = words % 2 == 0 ? polynomials_.find(words / 2) : polynomials_.end();
  const Gf2Polynomial power = half != polynomials_.end()
                                  ? modulus.squared({std::begin(half->second.bits), std::end(half->second.bits)})
                                  : modulus.power_of_x(words);
  if (polynomials_.size() == most_polynomials) polynomials_.clear();
  JumpPolynomial& kept = polynomials_[words];
  std::ranges::copy(power, kept.bits);
  return kept;
}

// From the first `count` states to the cleared ones after the first `ready`.
void Launcher::launch_jumps(const Module& twisters, const Stream& stream, TwisterState<>* states, u32 ready, u32 count,
                            u64 words) {
  stream.launch(twisters.kernel("jump_mt19937"), Grid(count, Twister<SoloTeam>::jump_parts), tuning_.twister_jump_block,
                states, states + ready, jump_polynomial(words));
}

bool Launcher::jumps_rightly(const Module& twisters) {
  constexpr u64 words = u64{1} << 20;
  Queue& queue = queues_.front();
  std::array<TwisterState<>, 2> both = {make_mt19937(1)};
  TwisterState<>* const states = queue.twisters.reserve(both.size(), queue.stream);
  queue.stream.upload<TwisterState<>>(states, both);
  launch_jumps(twisters, queue.stream, states, 1, 1, words);
  queue.stream.download<TwisterState<>>(both, states);
  // Only the top bit of the oldest word is part of the state.
  const TwisterState<> expected = make_mt19937(1, 0, words);
  return std::equal(both[1].words + 1, both[1].words + Mt19937::n, expected.words + 1) &&
         (both[1].words[0] ^ expected.words[0]) >> Mt19937::low_bits == 0;
}

// Each twister owns an equal span of the tiles, and every launch takes the next few of each span.
void Launcher::launch_mt19937(const KernelWork& item, Launch launch, Progress& progress) {
  const Work& work = item.work;
  const u64 tile_words = work.batch->path_draws() * tile_lanes;
  const u64 capacity = most_tiles(*work.batch, 1);
  const u64 wanted = std::min({capacity, tuning_.scratch_bytes / sizeof(TwisterState<>),
                               u64{tuning_.twisters_each} * tuning_.rates.multiprocessors,
                               work.tiles * tile_words / least_twister_words});
  const u64 span = divide_up(work.tiles, std::max<u64>(wanted, 1));
  const auto twisters = static_cast<u32>(divide_up(work.tiles, span));
  const u64 round_tiles = std::min(span, capacity / twisters);

  Queue& queue = next_queue();
  queue.busy = true;
  const Stream& stream = queue.stream;
  TwisterState<>* states = launch.twisters = queue.twisters.reserve(twisters, stream);
  stream.clear(states, twisters);
  const TwisterState<> first = make_mt19937(work.batch->seed, 0, work.first_tile * tile_words);
  stream.upload<TwisterState<>>(states, {&first, 1});
  for (u32 ready = 1; ready < twisters; ready *= 2) {
    progress.poll();
    launch_jumps(*item.twisters, stream, states, ready, std::min(ready, twisters - ready), ready * span * tile_words);
  }

  launch.run_stride = span * tile_chunks;
  for (u64 done = 0; done < span; done += round_tiles) {
    launch.first_chunk = (work.first_tile + done) * tile_chunks;
    launch.run_chunks = static_cast<u32>(std::min(round_tiles, span - done)) * tile_chunks;
    launch.chunks = launch.run_chunks * twisters;
    launch_paths(item, launch, queue, progress);
  }
}

// Tiles take the 256 twisters in turn, so no jump is needed on the way.
void Launcher::launch_mt2203(const KernelWork& item, Launch launch, Progress& progress) {
  const Work& work = item.work;
  const u64 tile_words = work.batch->path_draws() * tile_lanes;
  const u64 capacity = std::clamp<u64>(tuning_.scratch_bytes / (tile_words * sizeof(u32)), 1,
                                       std::min(most_tiles(*work.batch, 1), work.tiles));
  std::vector<TwisterState<Mt2203>> first;
  for (u64 tile = work.first_tile; tile < work.first_tile + std::min<u64>(work.tiles, Mt2203::sets); ++tile) {
    progress.poll();
    first.push_back(make_mt2203(work.batch->seed, tile % Mt2203::sets, tile / Mt2203::sets * tile_words));
  }
  Queue& queue = next_queue();
  queue.busy = true;
  TwisterState<Mt2203>* states = queue.small_twisters.reserve(first.size(), queue.stream);
  queue.stream.upload<TwisterState<Mt2203>>(states, first);
  u32* words = queue.words.reserve(capacity * tile_words, queue.stream);
  launch.words = words;
  for (u64 done = 0; done < work.tiles; done += launch.chunks / tile_chunks) {
    const u64 tiles = std::min(capacity, work.tiles - done);
    const u64 next = done % Mt2203::sets;
    const auto twisters = static_cast<u32>(std::min(tiles, Mt2203::sets - next));
    const auto turns = static_cast<u32>(twisters == Mt2203::sets ? tiles / twisters : 1);
    queue.stream.launch(item.twisters->kernel("run_mt2203"), twisters, chunk_lanes, states + next, words, tile_words,
                        turns, launch.stop);
    launch.first_chunk = (work.first_tile + done) * tile_chunks;
    launch.chunks = launch.run_chunks = twisters * turns * tile_chunks;
    launch_paths(item, launch, queue, progress);
  }
}

}  // namespace lockstep
