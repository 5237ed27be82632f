// Starts, wakes and joins the threads.
#include "engine/base/thread_pool.hpp"

#include <algorithm>

#include "numerics/float_environment.hpp"

namespace lockstep {
namespace {

// With the lock let go. The progress keeps any failure.
bool succeeds(const std::function<void()>& task, Progress& progress, std::unique_lock<std::mutex>& lock) {
  lock.unlock();
  bool succeeded = true;
  try {
    progress.share_failure(task);
  } catch (...) {
    succeeded = false;
  }
  lock.lock();
  return succeeded;
}

}  // namespace

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  started_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::serve() {
  const DefaultFloatEnvironment environment;
  std::unique_lock lock(mutex_);
  while (true) {
    started_.wait(lock, [&] { return stopping_ || !wanting_help_.empty(); });
    if (stopping_) return;
    help_first_call(lock);
  }
}

void ThreadPool::help_first_call(std::unique_lock<std::mutex>& lock) {
  Call& call = *wanting_help_.front();
  if (--call.vacancies == 0) wanting_help_.pop_front();
  ++call.helpers;
  succeeds(call.task, call.progress, lock);
  if (--call.helpers == 0) finished_.notify_all();
}

void ThreadPool::help_urgent_calls() {
  std::unique_lock lock(mutex_);
  while (!wanting_help_.empty() && wanting_help_.front()->priority == Priority::urgent) help_first_call(lock);
}

void ThreadPool::run(int threads, const std::function<void()>& task, Progress& progress, Priority priority) {
  Call call = {task, progress, priority, std::clamp(threads, 1, size_) - 1};
  if (call.vacancies == 0) return task();
  std::unique_lock lock(mutex_);
  while (std::ssize(threads_) < call.vacancies) threads_.emplace_back([this] { serve(); });
  wanting_help_.insert(priority == Priority::urgent ? wanting_help_.begin() : wanting_help_.end(), &call);
  started_.notify_all();
  bool is_sound = succeeds(task, progress, lock);
  wanting_help_.remove(&call);
  while (!finished_.wait_for(lock, Progress::patience, [&] { return call.helpers == 0; })) {
    is_sound = is_sound && succeeds([&] { progress.poll(); }, progress, lock);
  }
  lock.unlock();
  progress.poll();
}

void ThreadPool::for_each(std::size_t count, const std::function<void(std::size_t)>& task, Progress& progress,
                          Priority priority) {
  std::atomic<std::size_t> next = 0;
  const auto part = [&] {
    for (std::size_t i = next++; i < count; i = next++) {
      progress.poll();
      task(i);
      if (priority == Priority::background) help_urgent_calls();
    }
  };
  run(static_cast<int>(std::min<std::size_t>(count, size_)), part, progress, priority);
}

}  // namespace lockstep
