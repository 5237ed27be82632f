// Takes one trade along its set's paths. It runs the payoff's events, and keeps what those have fixed and not yet paid.
#pragma once

#include "engine/exercise/ruled_trade.hpp"
#include "engine/exposure/path_point.hpp"

namespace lockstep {

// States that are each needed from one time until another, and are then used again.
class HeldStates {
 public:
  explicit HeldStates(u32 first) : first_(first) {}

  u32 take(double from, double until);  // in order of `from`
  u32 end() const { return first_ + static_cast<u32>(busy_until_.size()); }

 private:
  u32 first_;
  std::vector<double> busy_until_;
};

// Calls in order of time, with their codes and numbers. The first sets the states as they are today.
struct TimedProgram {
  PanelProgram program;
  std::vector<double> times;

  void add(PathPoint& now);  // after those of its time

  // These two are for a program that has calls of its own too. The second adds to that the calls up to each of some
  // times, and after those lets write(position of the time) add more.
  PanelProgram without_calls() const;
  void interleave(PanelProgram& whole, std::span<const double> stops,
                  const std::function<void(std::size_t)>& write) const;
};

class TradeWalk {
 public:
  // An amount in the trade's currency that a state holds, from when it is first added to.
  struct Waiting {
    double from, payment;
    u32 state;
  };

  // The trade is simulated. With a right it has a rule, which does not end it today.
  TradeWalk(const BookedTrade& trade, const Rule* rule, const SetContext& set, TimedProgram& calls);

  const Payoff& payoff() const { return ruled_ ? ruled_->trade.payoff : trade_.payoff; }
  std::span<const Waiting> waiting() const { return waiting_; }
  u32 state_count() const { return held_.end(); }
  const Curve& discounting() const { return discounting_; }
  double first_entry() const { return first_entry_; }  // the time at which a swaption can first be exercised

  // Its own states follow the payoff's.
  u32 fixed() const { return static_cast<u32>(payoff().states->size()); }  // the present value of what it has fixed
  u32 entered() const { return fixed() + 1; }  // when a swaption was exercised; 0 until then
  std::optional<u32> stop() const;             // not 0 once its right has been used
  // These keep what an earlier walk ended with, so the first call leaves them alone.
  u32 finally_fixed() const { return fixed() + 2; }
  u32 final_log_density() const { return fixed() + 3; }

  // For each of the set's valuations before its last event, the payoff's states that what is still to be fixed depends
  // on.
  std::vector<std::vector<u32>> live_states(const TimedProgram& calls) const;

 private:
  // A payment or an offer, in the order in which they are made.
  struct Made {
    Expr amount, discount;
    double payment;
    std::optional<Expr> total;  // of an offer
  };

  std::vector<double> step_times() const;
  void take_step(double start, PathPoint& now);
  std::vector<Expr> run_event(const Event& event, std::size_t occurrence, double start, PathPoint& now,
                              std::vector<Made>& made) const;
  void draw_touches(PathPoint& now) const;
  void settle(PathPoint& now);
  void fix(const Made& made, Expr counts, PathPoint& now);
  bool is_valued_between(double start, double end) const;

  const BookedTrade& trade_;
  const SetContext& set_;
  std::unique_ptr<const RuledTrade> ruled_;
  Curve discounting_;
  std::vector<std::size_t> next_occurrences_;  // of each event
  double first_entry_ = infinity();
  HeldStates held_;
  std::vector<Waiting> waiting_;
  std::map<double, u32, bool (*)(double, double)> waiting_for_{is_before};  // the state, by the time of payment
};

}  // namespace lockstep
