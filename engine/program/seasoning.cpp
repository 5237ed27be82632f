// Evaluates a program over values that are known, random or missing.
#include "engine/program/seasoning.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/program/expr.hpp"

namespace lockstep {
namespace {

struct Knowledge {
  enum class Kind { known, random, missing };  // each outweighs those before it

  Kind kind = Kind::random;
  double number = 0;
  MissingFixings::Set fixings = 0;  // that it lacks
  double swing = 0;                 // the most that the number moves for each relative move of the spots
  double kink = infinity();         // the relative move to the nearest kink in it, other than at a tie
  bool is_at_a_kink = false;
  double tied = 1;  // how many numbers it is the mean of; see TieWidths

  bool is(double value) const { return kind == Kind::known && number == value; }
};

using Kind = Knowledge::Kind;

// A kink at the spot itself is smeared by all but a small bump.
constexpr double distance_at_a_kink = 0.015;

Knowledge known(double number) { return {Kind::known, number}; }

// The relative move of the spots that would make them equal. It is 0 for a tie.
double distance(const Knowledge& a, const Knowledge& b) {
  const double found = abs(a.number - b.number) / (a.swing + b.swing);
  return is_finite(found) ? (found <= level_tolerance ? 0 : found) : infinity();
}

// Of a min or a max.
Knowledge extreme_of(Op op, const Knowledge& a, const Knowledge& b, double tie_width) {
  const double apart = distance(a, b);
  Knowledge result = compute(op, a.number, b.number, 0) == a.number ? a : b;
  if (apart > tie_width) {
    result.kink = min(result.kink, apart);
    return result;
  }
  result.swing = max(a.swing, b.swing);
  result.kink = min(a.kink, b.kink);
  result.is_at_a_kink = true;
  result.tied = a.tied + b.tied;
  if (tie_width > 0) result.number = a.number + (b.number - a.number) * (b.tied / result.tied);
  return result;
}

// Of operands that are all known.
Knowledge work_out(Op op, const Knowledge& a, const Knowledge& b, const Knowledge& c, TieWidths ties) {
  if (is_comparison(op)) {
    const bool is_level = (is_finite(b.number) && abs(a.number - b.number) <= level_tolerance * abs(b.number)) ||
                          (ties.level > 0 && distance(a, b) <= ties.level);
    return known(compute(op, is_level ? b.number : a.number, b.number, 0));
  }
  if (op == Op::min || op == Op::max) return extreme_of(op, a, b, ties.kink);
  if (op == Op::abs && a.swing != 0) {
    Knowledge negative = a;
    negative.number = -a.number;
    return extreme_of(Op::max, negative, a, ties.kink);
  }
  Knowledge result = known(compute(op, a.number, b.number, c.number));
  const std::array operands = {&a, &b, &c};
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (operands.at(k)->swing == 0) continue;
    constexpr double step = 1e-7;
    std::array numbers = {a.number, b.number, c.number};
    numbers.at(k) += step * operands.at(k)->swing;
    const double swing = abs(compute(op, numbers[0], numbers[1], numbers[2]) - result.number) / step;
    if (!is_finite(swing) || swing == 0) continue;
    result.swing += swing;
    result.kink = min(result.kink, operands.at(k)->kink);
    result.is_at_a_kink = result.is_at_a_kink || operands.at(k)->is_at_a_kink;
  }
  return result;
}

Knowledge combine(Op op, const Knowledge& a, const Knowledge& b, const Knowledge& c, TieWidths ties,
                  MissingFixings& missing) {
  // A zero on the left spares what is on the right, so nothing needs a fixing after a touch or a call.
  if (op == Op::select && a.kind == Kind::known) return a.number != 0 ? b : c;
  if (op == Op::select && b.kind == Kind::known && c.is(b.number)) return b;
  if (op == Op::multiply && a.is(0)) return a;
  if (op == Op::fma && a.is(0)) return c;
  if (op == Op::less && b.is(-infinity())) return known(0);
  const Knowledge& worst = *std::max({&a, &b, &c}, [](auto* x, auto* y) { return x->kind < y->kind; });
  if (worst.kind == Kind::missing) {
    Knowledge lacking = worst;
    for (const Knowledge* operand : {&a, &b, &c}) {
      if (operand != &worst && operand->kind == Kind::missing)
        lacking.fixings = missing.either(lacking.fixings, operand->fixings);
    }
    return lacking;
  }
  if (worst.kind == Kind::random && (op == Op::multiply || op == Op::fma) && b.is(0)) return op == Op::fma ? c : b;
  return worst.kind == Kind::known ? work_out(op, a, b, c, ties) : worst;
}

class Evaluator {
 public:
  Evaluator(const Payoff& payoff, const History& history, const Curve& rate, TieWidths ties)
      : history_(history), rate_(rate), ties_(ties), origin_(payoff.origin) {
    for (const double state : *payoff.states) states_.push_back(known(state));
  }

  const std::vector<Knowledge>& states() const { return states_; }
  double level_distance() const { return level_distance_; }
  std::vector<MissingFixing> lacked_by(const Knowledge& value) const { return missing_->list(value.fixings); }
  bool has_tie() const { return has_tie_; }
  const Knowledge& offer(std::size_t today) const { return offers_.at(today); }
  const Knowledge& result(u32 instruction) const { return values_[instruction]; }

  // Without an occurrence, it stands for any future one.
  void run(const Event& event, std::optional<std::size_t> occurrence) {
    values_.clear();
    const Knowledge nothing = known(0);
    for (const Instruction& instruction : event.code->instructions) {
      const int count = operand_count(instruction.op);
      const auto operand = [&](int k) -> const Knowledge& {
        return k < count ? values_[instruction.operands[k]] : nothing;
      };
      if (is_comparison(instruction.op) && instruction.operands[0] == instruction.operands[1]) {
        // A test for NaN, which asks for no fixing and leaves nothing to chance that was not already.
        const double number = operand(0).kind == Kind::known ? operand(0).number : 0;
        values_.push_back(known(compute(instruction.op, number, number, 0)));
      } else {
        values_.push_back(count == 0 ? input(instruction, event, occurrence)
                                     : result_of(instruction.op, operand(0), operand(1), operand(2)));
      }
      if (instruction.stores != Instruction::none) states_[instruction.stores] = values_.back();
    }
  }

  // Adds what the event that ran last is known to pay, today or later, and what it offers.
  void list_payments(const Event& event, std::size_t occurrence, Payoff& payoff) {
    const double now = (*event.times)[occurrence];
    for (std::size_t i = 0; i < event.code->payments.size(); ++i) {
      const Code::Payment& payment = event.code->payments[i];
      const double time = time_of_payment(event.payment_times[i], occurrence, now);
      const Knowledge& paid = values_[payment.amount];
      if (!payment.is_offer()) {
        if (paid.kind == Kind::known && paid.number != 0 && !is_gone(time)) payoff.owed.push_back({time, paid.number});
      } else if (is_past(now) && (is_gone(time) || is_before(now, payoff.last_time()))) {
        states_[*payoff.right->bound_of(payment.party)] = known(closed_offer(payment.party));
      } else {
        payoff.right->today.push_back({.party = payment.party,
                                       .date = now,
                                       .total = offers_.emplace_back(values_[payment.total]).number,
                                       .payment = {time, paid.number},
                                       .discount = values_[payment.discount].number,
                                       .payments_before = payoff.owed.size()});
      }
    }
  }

  // A continuous extreme is at best the spot itself, so the value has a kink where the spot meets any level that the
  // extreme is compared with. This is the relative move to the nearest. It spoils the states.
  double distance_of_extremes(std::vector<Event> events, const Event& settlement) {
    std::ranges::stable_sort(events, {},
                             [](const Event& event) { return event.continuous ? 0 : (*event.times)[event.first]; });
    events.push_back(settlement);
    double nearest = 1;
    for (const Event& event : events) {
      future_ = event.continuous ? Future::first_instant : Future::beyond_extremes;
      level_distance_ = 1;
      run(event, event.first);
      if (event.continuous) continue;
      nearest = min(level_distance_, nearest);
      for (const Knowledge& value : values_) nearest = value.kind == Kind::known ? min(value.kink, nearest) : nearest;
    }
    return nearest;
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
          if (after.kind == Kind::missing && before[i].kind == Kind::missing)
            after.fixings = missing_->either(after.fixings, before[i].fixings);
          if (after.kind < before[i].kind) after = before[i];
          if (after.kind == Kind::known && !before[i].is(after.number)) after.kind = Kind::random;
          changed = changed || after.kind != before[i].kind;
        }
      }
    }
  }

 private:
  // What an event after today sees of the prices: that they have not moved, or that they are random but set no extreme.
  enum class Future { none, first_instant, beyond_extremes };

  bool is_gone(double time) const { return is_before(time, origin_); }

  double value_of(const Column& column, std::size_t occurrence, double time) const {
    if (column.kind == Column::Kind::discount) {
      const double paid = time_of_payment(column.values, occurrence, time);
      if (is_past(paid) && !is_gone(paid)) return 1;
    }
    return column.at(occurrence, time, time, rate_);
  }

  Knowledge result_of(Op op, const Knowledge& a, const Knowledge& b, const Knowledge& c) {
    if (is_comparison(op)) note_distance(a, b);
    if (future_ == Future::beyond_extremes && (op == Op::min || op == Op::max)) {
      if (a.swing != 0 && b.kind == Kind::random) return a;
      if (b.swing != 0 && a.kind == Kind::random) return b;
    }
    return combine(op, a, b, c, ties_, *missing_);
  }

  void note_distance(const Knowledge& a, const Knowledge& b) {
    if (a.kind != Kind::known || b.kind != Kind::known) return;
    const double apart = distance(a, b);
    has_tie_ = has_tie_ || apart == 0;
    if (apart > 0) level_distance_ = min(apart, level_distance_);
  }

  Knowledge input(const Instruction& instruction, const Event& event, std::optional<std::size_t> occurrence) const {
    const u32 which = instruction.operands[0];
    if (instruction.op == Op::literal) return known(literal_value(which));
    if (instruction.op == Op::constant) return known((*event.constants)[which]);
    if (instruction.op == Op::state) return states_[which];
    if (!occurrence) return {};
    const double time = (*event.times)[*occurrence];
    if (instruction.op == Op::column) return known(value_of(event.columns[which], *occurrence, time));
    // An observed price stands in for the spot, and has not grown.
    if (is_random_input(instruction.op))
      return future_ == Future::beyond_extremes ? Knowledge() : known(instruction.op == Op::growth ? 1 : 0);
    const std::optional<Observation> seen =
        history_(which, instruction.op == Op::current_spot ? infinity() : time, event.is_start);
    if (!seen) return {Kind::missing, 0, missing_->only({which, time})};
    const bool is_log = instruction.op == Op::log_spot;
    return {.kind = Kind::known,
            .number = is_log ? log(seen->price) : seen->price,
            .swing = seen->is_spot ? (is_log ? 1 : seen->price) : 0};
  }

  const History& history_;
  const Curve& rate_;
  TieWidths ties_;
  double origin_;
  std::shared_ptr<MissingFixings> missing_ = std::make_shared<MissingFixings>();  // copies share it
  std::vector<Knowledge> states_;
  std::vector<Knowledge> values_;
  std::vector<Knowledge> offers_;  // their totals
  double level_distance_ = 1;
  bool has_tie_ = false;
  Future future_ = Future::none;
};

// Runs what is due by then, and leaves the rest.
void run_until(double end, Payoff& payoff, Evaluator& evaluator) {
  std::vector<Event>& events = payoff.events;
  const auto next_time = [](const Event& event) {
    return event.first < event.times->size() ? (*event.times)[event.first] : infinity();
  };
  std::erase_if(events, [&](const Event& event) { return event.continuous && !is_future(next_time(event)); });
  while (true) {
    Event* earliest = nullptr;
    for (Event& event : events) {
      if (earliest == nullptr || is_before(next_time(event), next_time(*earliest))) earliest = &event;
    }
    if (earliest == nullptr || is_before(end, next_time(*earliest))) break;
    evaluator.run(*earliest, earliest->first);
    evaluator.list_payments(*earliest, earliest->first++, payoff);
  }
  std::erase_if(events, [](const Event& event) { return event.first == event.times->size(); });
}

// Leaves the dates after today, or no right if there is nothing left to decide.
void trim_right(Payoff& payoff, Pool& pool) {
  ExerciseRight& right = *payoff.right;
  const auto gone = std::ranges::find_if(*right.dates, is_future) - right.dates->begin();
  const auto rest = [&](Series series) { return pool.keep({series->begin() + gone, series->end()}); };
  right.dates = rest(right.dates);
  if (right.vanilla) right.vanilla->payments = rest(right.vanilla->payments);
  if (right.dates->empty() && !right.includes_today()) payoff.right.reset();
}

// If its value is that of an offer, nothing is paid after that.
void make_certain(Payoff& payoff, double value) {
  payoff.status = payoff.may_end_early && value == 0 ? Payoff::Status::expired : Payoff::Status::certain;
  payoff.certain_value = value;
  const std::optional<ExerciseRight> right = std::exchange(payoff.right, std::nullopt);
  if (const std::optional<std::size_t> taken = right ? offer_worth(right->today, value) : std::nullopt) {
    const Offer& offer = right->today[*taken];
    if (is_before(offer.date, right->dates->back())) payoff.certain_exercise = offer.date;
    payoff.owed.resize(offer.payments_before);
    if (offer.payment.value != 0) payoff.owed.push_back(offer.payment);
  }
}

}  // namespace

std::vector<MissingFixing> season(Payoff& payoff, const History& history, const Curve& rate, Pool& pool, TieWidths ties,
                                  std::optional<std::size_t> taken) {
  Evaluator evaluator(payoff, history, rate, ties);
  run_until(payoff.assets.empty() ? largest_double : 0, payoff, evaluator);  // with no asset, nothing needs to wait
  std::vector<Knowledge> states = evaluator.states();
  for (const Party party : {Party::holder, Party::issuer}) {
    if (payoff.right && payoff.right->bound_of(party))
      states[*payoff.right->bound_of(party)] = known(closed_offer(party));
  }
  std::vector<double> today;
  today.reserve(states.size());
  for (const Knowledge& state : states) today.push_back(state.number);
  payoff.states = pool.keep(std::move(today));

  if (taken) payoff.events.clear();
  const bool may_draw_extremes = payoff.draws != 0 && std::ranges::any_of(payoff.events, &Event::continuous);
  const double clearance =
      may_draw_extremes ? Evaluator(evaluator).distance_of_extremes(payoff.events, payoff.settlement) : 1;
  evaluator.run_future(payoff.events);
  evaluator.run(payoff.settlement, 0);
  payoff.level_distance = min(evaluator.level_distance(), clearance);
  payoff.is_at_a_level = evaluator.has_tie();
  const Code& settlement = *payoff.settlement.code;
  const Knowledge& value = taken ? evaluator.offer(*taken) : evaluator.result(settlement.value);
  if (value.kind == Kind::missing) return evaluator.lacked_by(value);
  for (const Knowledge& read : value.kind == Kind::known ? std::span(&value, 1) : std::span<const Knowledge>(states)) {
    payoff.is_at_a_kink = payoff.is_at_a_kink || read.is_at_a_kink;
    payoff.level_distance =
        min(payoff.level_distance, read.is_at_a_kink ? min(read.kink, distance_at_a_kink) : read.kink);
  }
  if (value.kind == Kind::known) {
    evaluator.list_payments(payoff.settlement, 0, payoff);
    make_certain(payoff, value.number);
    if (settlement.fault != Instruction::none) payoff.certain_fault = evaluator.result(settlement.fault).number;
  } else if (payoff.right) {
    trim_right(payoff, pool);
  }
  return {};
}

std::optional<double> first_change(Payoff payoff, std::span<const Event> open, std::span<const double> times,
                                   std::size_t count, const History& history) {
  const Curve rate;
  Evaluator evaluator(payoff, history, rate, {});
  const auto stays = [](const Knowledge& after, const Knowledge& before) {
    return after.kind != Kind::known || before.is(after.number);
  };
  for (const double time : times) {
    run_until(time, payoff, evaluator);
    const std::vector<double> only = {time};
    for (Event event : open) {
      event.times = &only;
      Evaluator trial = evaluator;
      trial.run(event, 0);
      if (!std::ranges::equal(std::span(trial.states()).first(count), std::span(evaluator.states()).first(count),
                              stays))
        return time;
    }
  }
  return std::nullopt;
}

}  // namespace lockstep
