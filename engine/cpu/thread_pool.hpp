// Threads that wait between calls, and are started only when first needed.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace lockstep {

class ThreadPool {
 public:
  explicit ThreadPool(int size) : size_(size) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  int size() const { return size_; }

  // Calls task(0) on this thread and task(i) on up to `threads` - 1 others, and waits for them. A thread that wakes
  // after task(0) has returned is not called. Rethrows the first exception.
  void run(int threads, const std::function<void(int)>& task);

  // Calls task(i) for each i below `count`, on all threads.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& task);

 private:
  void serve();
  void call(int member, std::unique_lock<std::mutex>& lock);

  int size_;
  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable started_, finished_;
  const std::function<void(int)>* task_ = nullptr;
  int vacancies_ = 0;
  int running_ = 0;
  bool stopping_ = false;
  std::exception_ptr failure_;
};

}  // namespace lockstep
