// Cuts work into launches, spreads them over streams, and brings the tallies back.
#pragma once

#include <map>
#include <vector>

#include "engine/cuda/kernel/launch.hpp"
#include "engine/cuda/panel_code.hpp"
#include "engine/cuda/rates.hpp"
#include "engine/cuda/resources.hpp"
#include "engine/cuda/shipment.hpp"
#include "engine/cuda/source_shape.hpp"
#include "engine/plan/regression_task.hpp"
#include "engine/plan/work.hpp"
#include "models/process/particle_task.hpp"
#include "rng/twister.hpp"

namespace lockstep {

struct Tuning {
  u32 block_size = 128;          // whole warps; small blocks leave the least idle time at the end of a launch
  u32 twisters_each = 4;         // blocks of mt19937 on a multiprocessor; each costs a jump
  u32 twister_jump_block = 128;  // one thread for five of its 624 words
  u32 streams = 4;               // enough for the small launches of a book to fill the GPU
  GpuRates rates;
  u64 scratch_bytes = u64{192} << 20;  // of each stream, for a ladder's states, and again for mt2203's words
  u64 tape_bytes = u64{768} << 20;     // in place of the states; long paths need this much to fill the GPU
  u64 memory_limit = ~u64{0};
};

struct KernelWork {
  Work work;
  const Module* kernels;
  const Module* twisters;  // if the batch needs them
  KernelForm form = {};
  bool follows = false;  // it is of the same convoy as the item before it
  u32 varied_asset = 0;  // see Convoy
};

struct KernelTraining {
  const RegressionTask* task;
  u64 tiles;  // the first so many of its paths
  const Module* kernels;
};

struct PanelKernels {
  const Module* recording;  // the batch's own
  const Module* twisters;   // if the batch needs them
  const Module* valuing;
};

// At some tiles of a generator that runs in the kernel.
Launch aimed(Launch launch, const Batch& batch, u64 first_tile, u64 tiles);

// What a lane of a convoy of so many keeps in memory between segments, with its places on the lists.
u64 parked_words(const Batch& batch, u32 members);

class Launcher {
 public:
  Launcher(const Tuning& tuning, const Context& context, int threads);
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;

  // Waits for the launches of a call that was cancelled.
  void settle_down(Progress& progress);

  // It adds to the tallies only if all the work is done.
  void run(std::span<const KernelWork> items, Progress& progress);

  // Whether a jump of MT19937 lands where the CPU's does.
  bool jumps_rightly(const Module& twisters);

  // Side by side, as far as the host has threads for their fits.
  std::vector<Rule> train(std::span<const KernelTraining> items, Progress& progress);

  std::vector<double> run_particles(const ParticleTask& task, const Module& kernels, Progress& progress);

  PanelSums run_panels(const PanelWork& work, const PanelCode& code, const PanelKernels& kernels, Progress& progress);

 private:
  // A stream, and the scratch memory of its launches.
  struct Queue {
    explicit Queue(MemoryBudget& budget) : stream(budget) {}

    Stream stream;
    DeviceArray<double> states;
    DeviceArray<u32> words;
    DeviceArray<u64> parked;
    DeviceArray<Launch> rows;  // of a grid that walks segments
    DeviceArray<SegmentCounts> counts;
    DeviceArray<TwisterState<Mt19937>> twisters;
    DeviceArray<TwisterState<Mt2203>> small_twisters;
    double pending_cost = 0;
    bool busy = false;
  };

  // Where items' arrays and sums are to be on the GPU.
  struct Layout {
    std::vector<Launch> launches;  // for each
    Shipment shipment;
  };

  // If the task throws, the launches that it leaves behind are told to stop.
  template <class Task>
  auto stopping_on_failure(const Task& task) {
    try {
      return task();
    } catch (...) {
      set_stop(true);
      throw;
    }
  }
  void set_stop(bool is_set);

  void drain(Progress& progress, bool counts);
  void run_in_parts(std::span<const KernelWork> items, Progress& progress);
  void trace(const KernelTraining& item, Launch launch, Progress& progress);
  void run_together(std::span<const KernelWork> items, Progress& progress);
  static u64 uploaded_bytes(const Work& work);  // at most
  Layout lay_out(std::span<const KernelWork> items);
  void launch_unpacked(std::span<const KernelWork> items, std::span<const Launch> launches, double share,
                       Progress& progress);
  void launch_inline(const KernelWork& item, Launch launch, double share, Progress& progress);
  void launch_packs(std::span<const KernelWork> items, std::span<const Launch> launches, Progress& progress);
  void launch_segments(std::span<const KernelWork> items, std::span<const Launch> launches, double share,
                       Progress& progress);
  void walk_segments(const Module& kernels, std::span<Launch> rows, Queue& queue);
  void reserve_time(Queue& queue, double cost, Progress& progress);
  void launch_mt2203(const KernelWork& item, Launch launch, Progress& progress);
  void launch_mt19937(const KernelWork& item, Launch launch, Progress& progress);
  void launch_paths(const KernelWork& item, Launch launch, Queue& queue, Progress& progress);
  PanelLaunch send_code(const PanelTask& task, const PanelCode& code, Progress& progress);
  u64 panel_tiles(const PanelWork& work) const;  // at a time
  void record_panels(const PanelTask& task, TileRange tiles, const PanelKernels& kernels, double* panels,
                     Progress& progress);
  void count_rows(const double* rows, u64 row_size, PanelSums& sums, Progress& progress);
  void download_counters(std::span<const KernelWork> items, std::span<const Launch> launches);
  void download(std::span<const KernelWork> items, std::span<const Launch> launches);

  Queue& next_queue() { return queues_[launches_++ % queues_.size()]; }
  Queue& free_queue(Progress& progress);
  u64 most_tiles(const Batch& batch, u32 streams, u64 parked_words = 0) const;
  u64 piece_tiles(const Work& work, const Launch& launch, double share) const;
  const JumpPolynomial& jump_polynomial(u64 words);
  void launch_jumps(const Module& twisters, const Stream& stream, TwisterState<>* states, u32 ready, u32 count,
                    u64 words);
  const MrgJump* stream_jumps();
  const SobolDirections* directions(u32 dimensions);

  Tuning tuning_;
  MemoryBudget budget_;
  Staging staging_;
  Stream control_{budget_};  // for the stop flag, which must not queue behind a launch
  DeviceArray<u32> stop_;
  bool is_stopped_ = false;
  std::vector<Queue> queues_;
  std::size_t launches_ = 0;
  DeviceArray<char> arrays_;
  DeviceArray<Tally> tallies_;
  DeviceArray<i64> counters_;
  DeviceArray<double> trace_;
  DeviceArray<char> panel_code_;
  DeviceArray<i64> panel_sums_;
  DeviceArray<Launch> packs_;
  DeviceArray<MrgJump> jumps_;
  DeviceArray<SobolDirections> directions_;
  std::map<u64, JumpPolynomial> polynomials_;  // by the words that they jump
  u32 dimensions_ = 0;                         // in directions_
  std::size_t tally_count_ = 0, counter_count_ = 0;
};

}  // namespace lockstep
