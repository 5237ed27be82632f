// Evaluates a program over values that are known, random or missing.
#include "engine/program/seasoning.hpp"

#include <algorithm>

#include "engine/program/expr.hpp"

namespace lockstep {
namespace {

struct Knowledge {
  enum class Kind { known, random, missing };  // each outweighs those before it

  Kind kind = Kind::random;
  double number = 0;
  MissingFixing fixing = {};

  bool is(double value) const { return kind == Kind::known && number == value; }
};

using Kind = Knowledge::Kind;

Knowledge known(double number) { return {Kind::known, number}; }

// An observed price within this of a level, relatively, is at it.
constexpr double level_tolerance = 1e-12;

Knowledge combine(Op op, const Knowledge& a, const Knowledge& b, const Knowledge& c, double tie_width) {
  // A zero on the left spares what is on the right, so nothing needs a fixing after a touch or a call.
  if (op == Op::select && a.kind == Kind::known) return a.number != 0 ? b : c;
  if (op == Op::select && b.kind == Kind::known && c.is(b.number)) return b;
  if (op == Op::multiply && a.is(0)) return a;
  if (op == Op::fma && a.is(0)) return c;
  const auto outweighed = [](auto* x, auto* y) {
    return std::pair(x->kind, y->fixing.time) < std::pair(y->kind, x->fixing.time);
  };
  const Knowledge& worst = *std::max({&a, &b, &c}, outweighed);
  if (worst.kind == Kind::random && (op == Op::multiply || op == Op::fma) && b.is(0)) return op == Op::fma ? c : b;
  if (worst.kind != Kind::known) return worst;
  const bool compares = op == Op::less || op == Op::less_equal || op == Op::equal;
  const bool level =
      compares && is_finite(b.number) && abs(a.number - b.number) <= max(level_tolerance, tie_width) * abs(b.number);
  return known(compute(op, level ? b.number : a.number, b.number, c.number));
}

class Evaluator {
 public:
  Evaluator(const std::vector<double>& states, const History& history, const Curve& rate, double tie_width)
      : history_(history), rate_(rate), tie_width_(tie_width) {
    for (const double state : states) states_.push_back(known(state));
  }

  const std::vector<Knowledge>& states() const { return states_; }
  double room() const { return room_; }
  bool has_tie() const { return has_tie_; }
  const Knowledge& result(u32 instruction) const { return values_[instruction]; }

  // Without an occurrence, it stands for any future one.
  void run(const Event& event, std::optional<std::size_t> occurrence) {
    values_.clear();
    const bool is_today = occurrence && abs((*event.times)[*occurrence]) <= time_tolerance;
    for (const Instruction& instruction : event.code->instructions) {
      const int count = operand_count(instruction.op);
      const auto operand = [&](int k) { return k < count ? values_[instruction.operands[k]] : known(0); };
      values_.push_back(count == 0
                            ? input(instruction, event, occurrence)
                            : combine(instruction.op, operand(0), operand(1), operand(2), is_today ? tie_width_ : 0));
      if (is_today && instruction.op >= Op::min && instruction.op <= Op::less_equal)
        note_distance(instruction.op, operand(0), operand(1));
      if (instruction.stores != Instruction::none) states_[instruction.stores] = values_.back();
    }
  }

  // Adds what the event that ran last is known to pay, today or later.
  void list_payments(const Event& event, std::size_t occurrence, std::vector<TimedValue>& owed) const {
    for (const auto [amount, column] : event.code->payments) {
      const double time = event.columns[column].payment_time(occurrence, (*event.times)[occurrence]);
      const Knowledge& paid = values_[amount];
      if (paid.kind == Kind::known && paid.number != 0 && !is_past(time)) owed.push_back({time, paid.number});
    }
  }

  // Widens the state until it holds for any number of the events, in any order.
  void run_future(const std::vector<Event>& events) {
    for (bool changed = true; changed;) {
      changed = false;
      for (const Event& event : events) {
        const std::vector<Knowledge> before = states_;
        run(event, std::nullopt);
        for (std::size_t i = 0; i < before.size(); ++i) {
          Knowledge& after = states_[i];
          if (after.kind < before[i].kind) after = before[i];
          if (after.kind == Kind::known && !before[i].is(after.number)) after.kind = Kind::random;
          changed = changed || after.kind != before[i].kind;
        }
      }
    }
  }

 private:
  void note_distance(Op op, const Knowledge& a, const Knowledge& b) {
    const double distance = abs(a.number - b.number) / max(abs(a.number), abs(b.number));
    if (a.kind != Kind::known || b.kind != Kind::known || !is_finite(distance)) return;
    const bool is_kink = op == Op::min || op == Op::max;
    // A tie in a min or a max is a kink at the spot itself, which only a small bump does not smear.
    if (distance > level_tolerance || is_kink) room_ = min(is_kink ? max(distance, 0.005) : distance, room_);
    has_tie_ = has_tie_ || (distance <= level_tolerance && !is_kink);
  }

  Knowledge input(const Instruction& instruction, const Event& event, std::optional<std::size_t> occurrence) const {
    const u32 which = instruction.operands[0];
    if (instruction.op == Op::literal) return known(which);
    if (instruction.op == Op::constant) return known((*event.constants)[which]);
    if (instruction.op == Op::state) return states_[which];
    if (!occurrence) return {};
    const double time = (*event.times)[*occurrence];
    if (instruction.op == Op::column) return known(event.columns[which].at(*occurrence, time, time, rate_));
    // An observed price stands in for the spot, and has not grown.
    if (instruction.op == Op::growth) return known(1);
    if (instruction.op == Op::log_return) return known(0);
    const std::optional<double> price =
        history_(which, instruction.op == Op::current_spot ? infinity() : time, event.is_start);
    if (!price) return {Kind::missing, 0, {which, time}};
    return known(instruction.op == Op::log_spot ? log(*price) : *price);
  }

  const History& history_;
  const Curve& rate_;
  double tie_width_;
  std::vector<Knowledge> states_;
  std::vector<Knowledge> values_;
  double room_ = 1;
  bool has_tie_ = false;
};

// Runs what is due by today, and leaves the rest. With no asset, nothing needs to wait.
void run_past(Payoff& payoff, Evaluator& evaluator) {
  std::vector<Event>& events = payoff.events;
  const double today = payoff.assets.empty() ? largest_double : 0;
  const auto next_time = [](const Event& event) {
    return event.first < event.times->size() ? (*event.times)[event.first] : infinity();
  };
  std::erase_if(events, [&](const Event& event) { return event.continuous && !is_future(next_time(event)); });
  while (true) {
    Event* earliest = nullptr;
    for (Event& event : events) {
      if (earliest == nullptr || is_before(next_time(event), next_time(*earliest))) earliest = &event;
    }
    if (earliest == nullptr || is_before(today, next_time(*earliest))) break;
    evaluator.run(*earliest, earliest->first);
    evaluator.list_payments(*earliest, earliest->first++, payoff.owed);
  }
  std::erase_if(events, [](const Event& event) { return event.first == event.times->size(); });
}

}  // namespace

std::optional<MissingFixing> season(Payoff& payoff, const History& history, const Curve& rate, Pool& pool,
                                    double tie_width) {
  Evaluator evaluator(*payoff.states, history, rate, tie_width);
  run_past(payoff, evaluator);
  std::vector<double> today;
  for (const Knowledge& state : evaluator.states()) today.push_back(state.number);
  payoff.states = pool.keep(std::move(today));

  evaluator.run_future(payoff.events);
  evaluator.run(payoff.settlement, 0);
  payoff.room = evaluator.room();
  payoff.is_at_a_level = evaluator.has_tie();
  const Code& settlement = *payoff.settlement.code;
  const Knowledge& value = evaluator.result(settlement.value);
  if (value.kind == Kind::missing) return value.fixing;
  if (value.kind == Kind::known) {
    payoff.outlook = payoff.may_end_early && value.is(0) ? Payoff::Outlook::expired : Payoff::Outlook::certain;
    evaluator.list_payments(payoff.settlement, 0, payoff.owed);
    payoff.certain_value = value.number;
    if (settlement.fault != Instruction::none) payoff.certain_fault = evaluator.result(settlement.fault).number;
  }
  return std::nullopt;
}

}  // namespace lockstep
