// A trade as a branch-free program: state variables, events that update them, and a settlement that values them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/program/operation.hpp"
#include "engine/program/right.hpp"
#include "models/common/curve.hpp"
#include "models/common/times.hpp"

namespace lockstep {

// Strikes, levels and dates are data, so that a book has few distinct codes.
// An observed price within this of a level, relatively, is at it.
inline constexpr double level_tolerance = 1e-12;

struct Code {
  struct Payment {
    u32 amount, discount;           // instructions
    u32 total = Instruction::none;  // likewise, if it is only offered: see Offer
    Party party = {};               // to whom

    bool is_offer() const { return total != Instruction::none; }
  };

  std::vector<Instruction> instructions;
  std::vector<Payment> payments;
  std::vector<u32> outputs;             // instructions whose results are read afterwards
  std::string digest;                   // of all the rest, once it is in a pool
  u32 value = Instruction::none;        // in a settlement, the instruction that gives the path's value
  u32 fault = Instruction::none;        // and the one that gives 0, or the number from 1 of the cause that it has none
  u32 control = Instruction::none;      // the control variate, if there is one
  u32 plain_value = Instruction::none;  // and then the value without it

  // Calls visit(position) for each instruction whose result is read once the code has run.
  template <class AnyCode, class Visit>
  static void each_root(AnyCode& code, const Visit& visit) {
    const auto visit_any = [&](auto&... roots) { ((roots != Instruction::none ? visit(roots) : void()), ...); };
    visit_any(code.value, code.fault, code.control, code.plain_value);
    for (auto& payment : code.payments) visit_any(payment.amount, payment.discount, payment.total);
    for (auto& output : code.outputs) visit(output);
  }
};

// `times` has one for each time of an event, or is null for what is paid at those times themselves.
inline double time_of_payment(Series times, std::size_t occurrence, double time) {
  return times != nullptr ? (*times)[occurrence] : time;
}

// An input that has a value for each time of an event.
struct Column {
  enum class Kind {
    given,     // `values`
    market,    // likewise, but they move with the market, and so have adjoints
    discount,  // to the payment times in `values`: see Moment::discount
    time,
    interest,        // rate times time, over the step that ends at the event
    control_weight,  // 0, until a pilot run has set it
    bond_exposure,   // of bonds that mature at the times in `values`, to a short rate with this `reversion`
  };

  Kind kind;
  Series values = nullptr;
  double reversion = 0;

  // For the step from `start` to `time`. A payment before today is gone, so its discount factor is 0.
  double at(std::size_t occurrence, double start, double time, const Curve& rate) const;
};

struct Event {
  const Code* code = nullptr;
  Series constants = nullptr;
  std::vector<Column> columns;
  Series times = nullptr;                  // in order
  std::vector<Series> payment_times = {};  // for each of the code's payments: see time_of_payment
  std::size_t first = 0;                   // the first of them after today
  bool continuous = false;                 // it also runs after every step before its one time
  bool is_start = false;  // it sets a strike or a first level, which a shift of today's spot leaves alone
};

// A state variable that ends as 0, or as the number from 1 of the time at which the trade was exercised or called.
struct Outcome {
  u32 state;
  Series times;
};

// One of a payoff's assets that is a currency's random rate.
struct ShortRate {
  u32 asset;
  double reversion;
};

struct Payoff {
  enum class Status { expired, certain, simulated };

  Status status = Status::expired;
  bool may_end_early = false;
  bool is_scripted = false;  // if not, its value must be linear in the truth of each comparison
  // The clock's. What has been paid since then counts in the value, with no interest.
  double origin = 0;
  std::vector<TimedValue> owed;  // payments from the origin on whose amounts are known today
  double certain_value = 0;
  std::optional<double> certain_exercise;  // the date of the offer that gives that, if a later one could follow
  double foreign_carry = 0;  // what that gains in a year, as time passes, from rates other than its own currency's
  double certain_fault = 0;  // see Code::fault
  std::vector<u32> assets;   // positions in the market, as Measure orders them; the program numbers them from 0
  std::optional<ShortRate> numeraire;  // the rate of its payments' currency, if that is random
  double level_distance = 1;   // the least relative move of the spots that would change what a comparison today finds
  bool is_at_a_level = false;  // a comparison today is a tie
  bool is_at_a_kink = false;   // so is a min or a max that the value depends on
  u32 draws = 0;               // normals of its own at each step
  bool needs_steps = false;    // it draws several extremes in a step, each as if it were the only one
  Series states = nullptr;     // after today's events
  std::vector<Event> events;
  Event settlement;
  std::vector<std::string> causes;  // why a path may have no value
  std::optional<Outcome> outcome;
  std::vector<u32> survivals;  // states that hold a chance of no touch between the steps, in place of 0 or 1
  // Until a rule is written into it, such a program gives the value that hindsight would.
  std::optional<ExerciseRight> right;

  bool is_vanilla_right() const { return right && right->vanilla; }
  bool is_general_right() const { return right && !right->vanilla; }

  double paid_on_the_way() const {
    double paid = 0;
    for (const auto [time, amount] : owed) paid += is_past(time) ? amount : 0;
    return paid;
  }

  double last_time() const {
    double last = -infinity();
    for (const Event& event : events) last = max(last, event.times->back());
    return last;
  }

  double last_payment() const;  // of one that is simulated

  // The events from this one on run once, at the last time, and after all the others.
  std::size_t first_closing_event() const;

  std::string cause(double fault) const {
    return fault > 0 ? causes.at(static_cast<std::size_t>(fault) - 1) : "the payoff overflows or is not a number";
  }
};

}  // namespace lockstep
