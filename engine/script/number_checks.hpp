// Tests, in as few instructions as will do, that what a script compares is never NaN.
#pragma once

#include <algorithm>
#include <utility>

#include "engine/program/expr.hpp"

namespace lockstep {

class NumberChecks {
 public:
  // These note a value that needs no test, and one that is 0 or 1 besides.
  Expr sound(Expr value) { return sound_.emplace_back(value); }
  Expr truth(Expr value) { return truths_.emplace_back(sound(value)); }

  bool is_sound(Expr value) const { return value.number() ? value.number() == value.number() : holds(sound_, value); }
  Expr as_truth(Expr value) const { return holds(truths_, value) ? value : !!value; }

  // Arithmetic on a sound value and a plain number gives NaN only if that number is 0 or infinite.
  Expr combined(Expr a, Expr b, Expr result) {
    const auto is_ordinary = [](Expr x) { return x.number().value_or(0) != 0 && is_finite(*x.number()); };
    return (is_ordinary(a) && is_sound(b)) || (is_ordinary(b) && is_sound(a)) ? sound(result) : result;
  }

  // On the paths where `active` holds.
  void check(Expr value, Expr active) {
    if (is_sound(value)) return;
    const Expr is_number = select(active, equal(value, value), 1);
    passes_ = passes_.is(1) ? is_number : is_number && passes_;
    if (active.is(1)) sound(value);
  }

  // Whether a path passes all the tests since the last call.
  Expr take() { return std::exchange(passes_, 1); }

 private:
  static bool holds(const std::vector<Expr>& values, Expr value) {
    return std::ranges::any_of(values, [&](const Expr& other) { return other.is(value); });
  }

  std::vector<Expr> sound_, truths_;
  Expr passes_ = 1;
};

}  // namespace lockstep
