// Counts the work done on a job, reports it, and notices cancellation.
#pragma once

#include <chrono>

#include "lockstep/engine.hpp"

namespace lockstep {

class Progress {
 public:
  explicit Progress(const Control& control = {}, double total_cost = 0) : control_(control), total_(total_cost) {}

  // From any thread. Throws Cancelled.
  void advance(double cost) {
    done_.fetch_add(cost, std::memory_order_relaxed);
    if (control_.cancel != nullptr && control_.cancel->load(std::memory_order_relaxed)) throw Cancelled();
  }

  // From the calling thread only.
  void report() {
    if (!control_.progress) return;
    const auto now = std::chrono::steady_clock::now();
    if (now - reported_ < std::chrono::milliseconds(50)) return;
    reported_ = now;
    control_.progress(std::min(done_.load(std::memory_order_relaxed) / total_, 1.0));
  }

 private:
  Control control_;
  double total_;
  std::atomic<double> done_ = 0;
  std::chrono::steady_clock::time_point reported_ = std::chrono::steady_clock::now();
};

}  // namespace lockstep
