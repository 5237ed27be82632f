// Counts the work done on a call, reports it, and brings cancellation or a failure to every thread that works on it.
#pragma once

#include <algorithm>
#include <chrono>
#include <mutex>
#include <thread>
#include <utility>

#include "lockstep/engine.hpp"

namespace lockstep {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// Any thread may call any function.
class Progress {
 public:
  // How long a thread that waits may go without a poll.
  static constexpr std::chrono::milliseconds patience{5};

  explicit Progress(Control control = {}, double total_cost = 0) : control_(std::move(control)), total_(total_cost) {}

  // One that is cancelled with this, but fails by itself and reports nothing.
  Progress for_helper() const { return Progress({.cancel = control_.cancel}); }
  void cancel() { is_cancelled_ = true; }

  // While it lasts, its action runs once, when the thread that made the call first has to wait for a GPU or a compiler.
  class OnWaiting {
   public:
    OnWaiting(Progress& progress, std::function<void()> action) : progress_(progress) {
      progress_.on_waiting_ = std::move(action);
    }
    OnWaiting(const OnWaiting&) = delete;
    OnWaiting& operator=(const OnWaiting&) = delete;
    ~OnWaiting() { progress_.on_waiting_ = nullptr; }

    bool has_run() const { return !progress_.on_waiting_; }

   private:
    Progress& progress_;
  };

  void note_waiting() {
    if (std::this_thread::get_id() == caller_ && on_waiting_) std::exchange(on_waiting_, nullptr)();
  }

  void expect(double cost) { total_ += cost; }  // on the thread that made the call

  void advance(double cost) {
    done_.fetch_add(cost, std::memory_order_relaxed);
    poll();
  }

  // Throws Cancelled, or another thread's failure. On the thread that made the call, it reports too.
  void poll() {
    if (failed_.load(std::memory_order_acquire)) std::rethrow_exception(failure_);
    if (is_cancelled_ || (control_.cancel != nullptr && control_.cancel->load(std::memory_order_relaxed)))
      throw Cancelled();
    if (!control_.progress || std::this_thread::get_id() != caller_ || since_report_.seconds() < 0.04) return;
    since_report_ = {};
    if (total_ > 0) share_ = std::clamp(done_.load(std::memory_order_relaxed) / total_, share_, 1.0);
    control_.progress(share_);
  }

  // Runs one thread's part of a task. If that throws, the other threads throw the same at their next poll.
  template <class Part>
  void share_failure(const Part& part) {
    try {
      part();
    } catch (...) {
      if (const std::lock_guard lock(mutex_); !failure_) failure_ = std::current_exception();
      failed_.store(true, std::memory_order_release);
      throw;
    }
  }

  // Forgets a failure that has been dealt with. No other thread may be at work.
  void recover() {
    failed_ = false;
    failure_ = nullptr;
  }

  template <class Future>
  void wait_for(const Future& future) {
    while (future.wait_for(patience) == decltype(future.wait_for(patience))::timeout) poll();
  }

 private:
  Control control_;
  std::function<void()> on_waiting_;
  double total_;
  double share_ = 0;  // that was last reported; it never falls
  std::atomic<double> done_ = 0;
  std::thread::id caller_ = std::this_thread::get_id();
  Stopwatch since_report_;
  std::mutex mutex_;
  std::exception_ptr failure_;
  std::atomic<bool> failed_ = false, is_cancelled_ = false;
};

}  // namespace lockstep
