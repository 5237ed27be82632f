// Arithmetic that records instructions instead of computing, so that an instrument reads like its term sheet.
#pragma once

#include <functional>
#include <optional>

#include "engine/program/payoff.hpp"

namespace lockstep {

class Recorder;

// A value on a path, or a plain number. A double becomes data; an int is written into the code.
class Expr {
 public:
  Expr(double number) : number_(number) {}
  Expr(int number) : Expr(literal(number)) {}

  // Written into the code, if its first 20 bits give it.
  static Expr literal(double number) {
    Expr made = number;
    made.is_literal_ = low_word(number) == 0;
    return made;
  }

  std::optional<double> number() const { return recorder_ == nullptr ? std::optional(number_) : std::nullopt; }

  // Whether both are the same instruction or the same number.
  bool is(const Expr& other) const {
    return recorder_ == other.recorder_ && position_ == other.position_ && number_ == other.number_;
  }

  static Expr of(Op op, Expr a, Expr b = 0, Expr c = 0);

  friend Expr operator+(Expr a, Expr b) { return of(Op::add, a, b); }
  friend Expr operator-(Expr a, Expr b) { return of(Op::subtract, a, b); }
  friend Expr operator*(Expr a, Expr b) { return of(Op::multiply, a, b); }
  friend Expr operator/(Expr a, Expr b) { return of(Op::divide, a, b); }
  friend Expr operator-(Expr a) { return of(Op::negate, a); }
  Expr& operator+=(Expr other) { return *this = *this + other; }
  Expr& operator*=(Expr other) { return *this = *this * other; }

  friend Expr operator<(Expr a, Expr b) { return of(Op::less, a, b); }
  friend Expr operator<=(Expr a, Expr b) { return of(Op::less_equal, a, b); }
  friend Expr operator>(Expr a, Expr b) { return b < a; }
  friend Expr operator>=(Expr a, Expr b) { return b <= a; }
  friend Expr equal(Expr a, Expr b) { return of(Op::equal, a, b); }
  friend Expr operator!(Expr a) { return equal(a, 0); }
  friend Expr operator&&(Expr a, Expr b) { return of(Op::select, a, b, 0); }
  friend Expr operator||(Expr a, Expr b) { return of(Op::select, a, 1, b); }
  friend Expr select(Expr condition, Expr a, Expr b) { return of(Op::select, condition, a, b); }

  friend Expr within(Expr a, Expr low, Expr high) { return of(Op::within, a, low, high); }

  friend Expr min(Expr a, Expr b) { return of(Op::min, a, b); }
  friend Expr max(Expr a, Expr b) { return of(Op::max, a, b); }
  friend Expr abs(Expr a) { return of(Op::abs, a); }
  friend Expr finite(Expr a) { return abs(a) < infinity(); }
  friend Expr round(Expr a) { return of(Op::round, a); }
  friend Expr sqrt(Expr a) { return of(Op::sqrt, a); }
  friend Expr exp(Expr a) { return of(Op::exp, a); }
  friend Expr log(Expr a) { return of(Op::log, a); }
  friend Expr normal_cdf(Expr a) { return of(Op::normal_cdf, a); }
  friend Expr barrier_survival(Expr a, Expr b, Expr c) { return of(Op::barrier_survival, a, b, c); }
  friend Expr corridor_survival(Expr a, Expr b, Expr c) { return of(Op::corridor_survival, a, b, c); }

 private:
  friend class Recorder;
  Expr(Recorder* recorder, u32 position) : recorder_(recorder), position_(position) {}

  Recorder* recorder_ = nullptr;
  u32 position_ = 0;
  double number_ = 0;
  bool is_literal_ = false;
};

// From 0 at -1 to 1 at 1, and level at both.
inline Expr ramp(Expr x) {
  const Expr half = Expr::literal(0.5);
  const Expr t = min(max(half + half * x, 0), 1);
  return t * t * (3 + -2 * t);
}

// What an instruction that is not an input gives for plain numbers.
double compute(Op op, double a, double b, double c);

// Collects the instructions of one event.
class Recorder {
 public:
  Expr input(Op op, u32 which) { return {this, append(op, which)}; }
  Expr record(Op op, Expr a, Expr b, Expr c);

  // `state` takes `value` when the event ends.
  void store(u32 state, Expr value) { stores_.emplace_back(state, position(value)); }
  void pay(Expr amount, Expr discount);
  void offer(Party party, Expr amount, Expr discount, Expr total);
  void output(Expr value);
  void control(Expr control, Expr plain_value);
  void settle(Expr value, std::optional<Expr> fault);

  // Drops the instructions that nothing uses, and places the stores.
  Code finish();
  const std::vector<double>& constants() const { return constants_; }
  std::size_t size() const { return code_.instructions.size(); }

  // For each of so many times, given column(which, time), unless it needs any other input than numbers and those.
  std::optional<std::vector<double>> known_values(Expr value, std::size_t times,
                                                  const std::function<std::optional<double>(u32, std::size_t)>& column);

 private:
  u32 append(Op op, u32 a, u32 b = 0, u32 c = 0);
  u32 position(Expr value);
  u32 lasting_position(Expr value);
  std::vector<u32*> roots();
  void share_repeats();
  void drop_unused();
  void place_stores();

  Code code_;
  std::vector<std::pair<u32, u32>> stores_;
  std::vector<double> constants_;
};

}  // namespace lockstep
