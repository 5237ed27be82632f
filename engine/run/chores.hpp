// Actions for the host's threads, which may start while the caller runs something else on a GPU.
#pragma once

#include <future>

#include "engine/base/thread_pool.hpp"

namespace lockstep {

class Chores {
 public:
  // It polls the progress that it is given, and may throw std::bad_alloc. It must not exchange anything with other
  // ranks.
  using Action = std::function<void(std::size_t, Progress&)>;

  // The priority is theirs once they are started.
  Chores(std::size_t count, Action action, ThreadPool& threads, const Progress& call,
         Priority priority = Priority::urgent)
      : action_(std::move(action)),
        threads_(threads),
        priority_(priority),
        own_(call.for_helper()),
        are_undone_(count, 1) {}
  Chores(const Chores&) = delete;
  Chores& operator=(const Chores&) = delete;
  ~Chores();  // stops any that are under way

  // Returns at once.
  void start();
  bool is_under_way() const { return started_.valid(); }  // from then until it is finished

  // Does what is left, and returns 1 for each action that found no memory even when it was tried alone.
  std::vector<std::int64_t> finish(Progress& progress);

 private:
  void attempt(std::size_t index, Progress& progress);
  void attempt_all(Progress& progress, Priority priority);

  Action action_;
  ThreadPool& threads_;
  Priority priority_;
  Progress own_;  // so that a lack of memory here does not stop the caller
  std::vector<std::int64_t> are_undone_;
  std::future<void> started_;
};

}  // namespace lockstep
