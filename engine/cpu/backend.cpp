// Hands out tiles to threads, in pieces that shrink towards the end so that all finish together.
#include "engine/cpu/backend.hpp"

#include "engine/cpu/walker.hpp"

namespace lockstep {
namespace {

// In Black-Scholes steps: what is worth waking a thread for, and what is worth a twister's jump.
constexpr double least_thread_cost = 1e5;
constexpr double least_twister_cost = 4e6;

class SharedQueue {
 public:
  SharedQueue(std::span<const Work> work, int threads)
      : queue_(work),
        threads_(static_cast<int>(std::clamp<double>(queue_.remaining_cost() / least_thread_cost, 1, threads))) {}

  int threads() const { return threads_; }

  // Its positions are in the order of Work::tile.
  std::optional<WorkQueue::Piece> take() {
    const std::lock_guard lock(mutex_);
    if (queue_.empty()) return std::nullopt;
    const double least = is_twister(queue_.front().batch->generator) ? least_twister_cost : least_thread_cost / 4;
    Ration ration = {std::max(queue_.remaining_cost() / (2 * threads_), least)};
    return queue_.take_piece(ration);
  }

  void deliver(const PrivateWork& done) {
    const std::lock_guard lock(mutex_);
    done.deliver();
  }

 private:
  std::mutex mutex_;
  WorkQueue queue_;
  int threads_;
};

void drain(SharedQueue& queue, std::span<const Work> work, const Stages& stages, Progress& progress) {
  std::optional<WorkQueue::Piece> piece = queue.take();
  while (piece) {
    const std::size_t which = piece->item;
    const PrivateWork own(work.subspan(which, 1));
    const Work& item = own.work().front();
    const Batch& batch = *item.batch;
    const std::unique_ptr<Walker> walker = make_walker(batch, stages, &progress);
    for (; piece && piece->item == which; piece = queue.take()) {
      for (u64 index = piece->first; index < piece->end; ++index) {
        walker->run_tile(item.tile(index), item.tallies, item.counters);
        progress.advance(batch.tile_cost());
      }
    }
    queue.deliver(own);
  }
}

}  // namespace

void run_on_cpu(std::span<const Work> work, const Stages& stages, ThreadPool& threads, int most_threads,
                Progress& progress) {
  SharedQueue queue(work, most_threads);
  threads.run(
      queue.threads(), [&] { drain(queue, work, stages, progress); }, progress);
}

}  // namespace lockstep
