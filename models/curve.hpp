// A term structure of averages from today: zero rates, yields or implied variances.
#pragma once

#include <algorithm>
#include <vector>

#include "numerics/exp.hpp"

namespace lockstep {

// Average times time is linear between pillars. Outside them the nearest pillar's average holds.
class Curve {
 public:
  struct Pillar {
    double time, average;
  };

  explicit Curve(double flat = 0) : first_(flat) {}
  // At least one pillar, in order of time.
  explicit Curve(std::vector<Pillar> pillars) : first_(pillars.front().average), pillars_(std::move(pillars)) {}

  const std::vector<Pillar>& pillars() const { return pillars_; }

  // From today to `time`.
  double integral(double time) const {
    const auto next = std::partition_point(pillars_.begin(), pillars_.end(), [&](Pillar p) { return p.time <= time; });
    if (next == pillars_.begin()) return first_ * time;
    const Pillar last = *(next - 1);
    if (next == pillars_.end()) return last.average * time;
    const double rise = next->average * next->time - last.average * last.time;
    return last.average * last.time + rise * ((time - last.time) / (next->time - last.time));
  }

  double integral(double start, double end) const { return integral(end) - integral(start); }
  double discount(double time) const { return exp(-integral(time)); }

 private:
  double first_;
  std::vector<Pillar> pillars_;
};

}  // namespace lockstep
