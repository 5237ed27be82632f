// A term structure of averages from today: zero rates, yields or implied variances.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "models/common/times.hpp"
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
  explicit Curve(std::vector<Pillar> pillars)
      : first_(pillars.front().average),
        owner_(std::make_shared<const std::vector<Pillar>>(std::move(pillars))),
        pillars_(*owner_) {}

  std::span<const Pillar> pillars() const { return pillars_; }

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
  // Of the square root of the instantaneous value: given variances, of the vol.
  double root_integral(double start, double end) const {
    auto next = std::partition_point(pillars_.begin(), pillars_.end(), [&](Pillar p) { return p.time <= start; });
    double sum = 0;
    for (double from = start; from < end;) {
      const double to = next != pillars_.end() ? min(next++->time, end) : end;
      sum += sqrt(max(integral(from, to), 0.0) * (to - from));
      from = to;
    }
    return sum;
  }

  double discount(double time) const { return exp(-integral(time)); }
  double discount(double start, double end) const { return exp(-integral(start, end)); }
  double today() const { return integral(time_tolerance) / time_tolerance; }

  Curve plus(const Curve& other) const {
    std::vector<Pillar> both;
    std::ranges::set_union(pillars_, other.pillars_, std::back_inserter(both), {}, &Pillar::time, &Pillar::time);
    for (auto& [time, average] : both) average = (integral(time) + other.integral(time)) / time;
    return both.empty() ? Curve(first_ + other.first_) : Curve(std::move(both));
  }

 private:
  double first_;
  std::shared_ptr<const std::vector<Pillar>> owner_;  // so that a copy is cheap
  std::span<const Pillar> pillars_;
};

}  // namespace lockstep
