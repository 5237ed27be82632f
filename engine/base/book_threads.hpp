// Reading a job has no engine, so a large book gets threads of its own for as long as that takes.
#pragma once

#include "engine/base/thread_pool.hpp"
#include "lockstep/engine.hpp"

namespace lockstep {

class BookThreads {
 public:
  explicit BookThreads(std::size_t trades)
      : threads_(trades < least_trades ? 1 : std::min(usable_cores(), most_threads)) {}

  bool are_several() const { return threads_.size() > 1; }

  // Calls task(first, end) for runs of the positions below `count`.
  void for_each_run(std::size_t count, const std::function<void(std::size_t, std::size_t)>& task) {
    const auto take = [&](std::size_t run) { task(run * run_trades, std::min((run + 1) * run_trades, count)); };
    threads_.for_each((count + run_trades - 1) / run_trades, take, unwatched_);
  }

 private:
  static constexpr std::size_t least_trades = 10'000;
  static constexpr std::size_t run_trades = 128;
  static constexpr int most_threads = 16;

  ThreadPool threads_;
  Progress unwatched_;
};

}  // namespace lockstep
