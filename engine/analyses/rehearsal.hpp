// A job's kernels come to light one stage after another: its prices, those that wait for exercise rules, and then each
// wave of Greeks. So that they compile side by side, a rehearsal takes a few trades of each kind through all the
// stages, on no paths. It runs beside the call, and only once that has found a kernel missing.
#pragma once

#include "engine/run/runner.hpp"

namespace lockstep {

class Rehearsal {
 public:
  Rehearsal(const Book& book, Processors& processors) : book_(book), processors_(processors) {}
  Rehearsal(const Rehearsal&) = delete;
  Rehearsal& operator=(const Rehearsal&) = delete;
  ~Rehearsal() { is_over_ = true; }

  // Returns at once, and does nothing a second time.
  void start(Foresee foresee);

 private:
  void run(const Foresee& foresee);

  const Book& book_;
  Processors& processors_;
  std::atomic<bool> is_over_ = false;
  std::future<void> running_;  // any failure stays in it, since the call will meet its own
};

}  // namespace lockstep
