// Starts, wakes and joins the threads.
#include "engine/cpu/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "numerics/float_environment.hpp"

namespace lockstep {

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  started_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::call(int member, std::unique_lock<std::mutex>& lock) {
  ++running_;
  lock.unlock();
  std::exception_ptr failure;
  try {
    (*task_)(member);
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  if (!failure_) failure_ = failure;
  if (--running_ == 0) finished_.notify_one();
}

void ThreadPool::serve() {
  const DefaultFloatEnvironment environment;
  std::unique_lock lock(mutex_);
  while (true) {
    started_.wait(lock, [&] { return stopping_ || vacancies_ > 0; });
    if (stopping_) return;
    call(vacancies_--, lock);
  }
}

void ThreadPool::run(int threads, const std::function<void(int)>& task) {
  const int helpers = std::clamp(threads, 1, size_) - 1;
  while (std::ssize(threads_) < helpers) threads_.emplace_back([this] { serve(); });
  std::unique_lock lock(mutex_);
  task_ = &task;
  vacancies_ = helpers;
  if (helpers > 0) started_.notify_all();
  call(0, lock);
  vacancies_ = 0;
  finished_.wait(lock, [&] { return running_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadPool::for_each(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  run(static_cast<int>(std::min<std::size_t>(count, size_)), [&](int) {
    for (std::size_t i = next++; i < count; i = next++) task(i);
  });
}

}  // namespace lockstep
