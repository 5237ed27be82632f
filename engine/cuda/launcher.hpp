// Cuts work into launches, spreads them over streams, and brings the tallies back.
#pragma once

#include <vector>

#include "engine/cuda/kernel/launch.hpp"
#include "engine/cuda/resources.hpp"
#include "engine/plan/batch.hpp"
#include "engine/plan/progress.hpp"
#include "rng/twister.hpp"

namespace lockstep {

struct Tuning {
  u32 block_size = 128;          // whole warps; small blocks leave the least idle time at the end of a launch
  u32 twister_block = 224;       // one thread for each word of a round
  u32 twister_jump_block = 640;  // one thread for each of its 624 words
  u32 small_twister_block = 32;  // likewise for a round of mt2203
  u32 streams = 4;               // enough for the small launches of a book to fill the GPU
  u32 multiprocessors = 0;
};

struct KernelWork {
  Work work;
  const Module* kernels;
  const Module* twisters;  // if the batch needs them
};

inline u64 divide_up(u64 a, u64 b) { return (a + b - 1) / b; }

class Launcher {
 public:
  explicit Launcher(const Tuning& tuning) : tuning_(tuning), queues_(tuning.streams) {}

  void run(std::span<const KernelWork> items, Progress& progress);

 private:
  static constexpr u64 scratch_bytes = u64{192} << 20;  // for a ladder's states, and for twisters' words

  // A stream, and the scratch memory of its launches.
  struct Queue {
    Stream stream;
    DeviceArray<double> states;
    DeviceArray<u32> words;
    DeviceArray<TwisterState<Mt19937>> twisters;
    DeviceArray<TwisterState<Mt2203>> small_twisters;
    double pending_cost = 0;
    bool busy = false;
  };

  std::vector<Launch> upload(std::span<const KernelWork> items);
  void launch_inline(const KernelWork& item, Launch launch, Progress& progress);
  void launch_mt2203(const KernelWork& item, Launch launch, Progress& progress);
  void launch_mt19937(const KernelWork& item, Launch launch, Progress& progress);
  void launch_paths(const KernelWork& item, Launch launch, Queue& queue, Progress& progress);
  void download(std::span<const KernelWork> items, std::span<const Launch> launches);

  Queue& next_queue() { return queues_[launches_++ % queues_.size()]; }
  u64 most_tiles(const Batch& batch) const;
  u64 most_buffered_tiles(const Batch& batch) const;
  const MrgJump* stream_jumps();
  const SobolDirections* directions(u32 dimensions);

  Tuning tuning_;
  std::vector<Queue> queues_;
  std::size_t launches_ = 0;
  DeviceArray<char> arrays_;
  DeviceArray<Tally> tallies_;
  DeviceArray<MrgJump> jumps_;
  DeviceArray<SobolDirections> directions_;
  u32 dimensions_ = 0;  // in directions_
  std::size_t tally_count_ = 0;
};

}  // namespace lockstep
