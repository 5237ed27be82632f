// Hands out tiles to threads, in pieces that shrink towards the end so that all finish together.
#include "engine/cpu/backend.hpp"

#include <algorithm>
#include <cmath>

#include "engine/cpu/walker.hpp"

namespace lockstep {
namespace {

// In Black-Scholes steps: what is worth waking a thread for, and what is worth a twister's jump.
constexpr double least_thread_cost = 1e5;
constexpr double least_twister_cost = 4e6;

class Queue {
 public:
  Queue(std::span<const Work> work, int threads) : work_(work) {
    for (const Work& item : work) remaining_ += item.cost();
    threads_ = static_cast<int>(std::clamp<double>(remaining_ / least_thread_cost, 1, threads));
  }

  int threads() const { return threads_; }

  // Positions in the order of Work::tile.
  struct Piece {
    const Work* work;
    u64 first, end;
  };

  std::optional<Piece> take() {
    const std::lock_guard lock(mutex_);
    if (work_.empty()) return std::nullopt;
    const Work& item = work_.front();
    const double least = is_twister(item.batch->generator) ? least_twister_cost : least_thread_cost / 4;
    const double share = std::ceil(std::max(remaining_ / (2 * threads_), least) / item.batch->tile_cost());
    const double tiles = std::min(share, static_cast<double>(item.tiles - taken_));
    const Piece piece = {&item, taken_, taken_ + static_cast<u64>(tiles)};
    remaining_ -= tiles * item.batch->tile_cost();
    taken_ = piece.end;
    if (taken_ == item.tiles) {
      work_ = work_.subspan(1);
      taken_ = 0;
    }
    return piece;
  }

  void deliver(const std::vector<Tally>& tallies, Tally* totals) {
    const std::lock_guard lock(mutex_);
    for (std::size_t i = 0; i < tallies.size(); ++i) totals[i].add(tallies[i]);
  }

  void abandon() { abandoned_ = true; }
  bool abandoned() const { return abandoned_; }

 private:
  std::mutex mutex_;
  std::span<const Work> work_;
  u64 taken_ = 0;  // tiles of the first item
  double remaining_ = 0;
  int threads_ = 1;
  std::atomic<bool> abandoned_ = false;
};

void drain(Queue& queue, const Stages& stages, Progress& progress, bool reports) {
  std::optional<Queue::Piece> piece = queue.take();
  while (piece) {
    const Work& item = *piece->work;
    const Batch& batch = *item.batch;
    Walker walker(batch, stages, (batch.chunking.samples - 1) / batch.lane_samples() + 1);
    std::vector<Tally> tallies(batch.tally_count());
    for (; piece && piece->work == &item; piece = queue.take()) {
      for (u64 index = piece->first; index < piece->end; ++index) {
        if (queue.abandoned()) return;
        walker.run_tile(item.tile(index), tallies.data());
        progress.advance(batch.tile_cost());
        if (reports) progress.report();
      }
    }
    queue.deliver(tallies, item.tallies);
  }
}

}  // namespace

void run_on_cpu(std::span<const Work> work, const Stages& stages, ThreadPool& threads, Progress& progress) {
  Queue queue(work, threads.size());
  threads.run(queue.threads(), [&](int member) {
    try {
      drain(queue, stages, progress, member == 0);
    } catch (...) {
      queue.abandon();
      throw;
    }
  });
}

}  // namespace lockstep
