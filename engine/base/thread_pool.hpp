// Threads that wait between calls, are started only when first needed, and help any number of callers at once.
#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <vector>

#include "engine/base/progress.hpp"

namespace lockstep {

// Between two of its tasks, a thread on a `background` call turns to any `urgent` one.
enum class Priority { background, normal, urgent };

class ThreadPool {
 public:
  explicit ThreadPool(int size) : size_(size) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  int size() const { return size_; }  // with one caller's own thread

  // Calls `task` on this thread and on up to `threads` - 1 others, and waits for them. A thread that comes free after
  // this one's call has returned is not used. Rethrows the first exception.
  void run(int threads, const std::function<void()>& task, Progress& progress, Priority priority = Priority::normal);

  // Calls task(i) for each i below `count`, on all threads.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& task, Progress& progress,
                Priority priority = Priority::normal);

 private:
  struct Call {
    const std::function<void()>& task;
    Progress& progress;
    Priority priority;
    int vacancies;
    int helpers = 0;
  };

  void serve();
  void help_first_call(std::unique_lock<std::mutex>& lock);
  void help_urgent_calls();

  int size_;
  std::mutex mutex_;
  std::vector<std::thread> threads_;
  std::condition_variable started_, finished_;
  std::list<Call*> wanting_help_;  // the urgent ones first
  bool stopping_ = false;
};

}  // namespace lockstep
