// Guesses ranges from the constants that states are given and compared with, and proves a guess by running the codes on
// what is then known.
#include "engine/program/ending.hpp"

#include <algorithm>
#include <cmath>

namespace lockstep {
namespace {

constexpr std::size_t most_guesses = 16;

// What is known of a value on a path that is over.
struct Known {
  u32 identity;  // values with the same one are equal
  double low = -infinity(), high = infinity();
  bool is_finite = false;
  bool varies = false;  // with how far the path is walked

  bool is_number() const { return low == high; }
  bool is(double number) const { return low == number && high == number; }
  bool is_same_as(const Known& other) const { return identity == other.identity || (is_number() && other.is(low)); }
  bool is_bounded() const { return low > -infinity() || high < infinity(); }  // and so not NaN
};

Known known_number(double number) { return {Instruction::none, number, number, is_finite(number)}; }

std::optional<bool> truth_of(Op op, const Known& a, const Known& b) {
  if (!a.is_bounded() || !b.is_bounded()) return std::nullopt;
  if (a.low > b.high || (op == Op::less && a.low == b.high)) return false;
  if (a.high < b.low) return op != Op::equal;
  if (op == Op::less_equal && a.high == b.low) return true;
  return std::nullopt;
}

// Runs a payoff's codes on a path that is over.
class Proof {
 public:
  Proof(const Payoff& payoff, const Ending& ending, bool assumes_finite)
      : payoff_(payoff), assumes_finite_(assumes_finite), changed_(payoff.first_closing_event()) {
    for (std::size_t i = 0; i < payoff.states->size(); ++i) states_.push_back({next_identity_++});
    for (const auto [state, low, high] : ending) states_[state] = {state, low, high, is_finite(low) && is_finite(high)};
    const std::vector<Known> held = states_;
    const std::size_t closing = changed_.size();
    std::vector<Known> after = held;
    for (std::size_t which = 0; which < closing; ++which) {
      run(payoff.events[which]);
      for (u32 state = 0; state < held.size(); ++state) {
        if (states_[state].is_same_as(held[state])) continue;
        changed_[which].push_back(state);
        after[state] = {.identity = next_identity_++, .varies = true};
      }
      states_ = held;
    }
    kept_ = ending;
    std::erase_if(kept_, [&](const StateRange& range) { return after[range.state].varies; });
    states_ = after;
    for (std::size_t which = closing; which < payoff.events.size(); ++which) run(payoff.events[which]);
  }

  const Ending& kept() const { return kept_; }                               // the ranges that no event leaves
  const std::vector<std::vector<u32>>& changed() const { return changed_; }  // by each event that repeats

  bool fixes_values_of(std::span<const Payoff* const> siblings) {
    if (payoff_.outcome && states_[payoff_.outcome->state].varies) return false;
    return std::ranges::all_of(siblings, [&](const Payoff* sibling) {
      run(sibling->settlement);
      return !values_[sibling->settlement.code->value].varies;
    });
  }

 private:
  void run(const Event& event) {
    values_.clear();
    for (const auto& [op, operands, stores] : event.code->instructions) {
      const auto operand = [&, &at = operands, count = operand_count(op)](int k) {
        return k < count ? values_[at[k]] : known_number(0);
      };
      Known value =
          operand_count(op) == 0 ? input(op, operands[0], event) : result(op, operand(0), operand(1), operand(2));
      if (value.identity == Instruction::none) value.identity = next_identity_++;
      // A random rate whose discount could overflow is refused for its tails.
      value.is_finite =
          value.is_finite || std::ranges::count(event.code->payments, values_.size(), &Code::Payment::discount) != 0;
      values_.push_back(value);
      if (stores != Instruction::none) states_[stores] = value;
    }
  }

  Known input(Op op, u32 which, const Event& event) const {
    if (op == Op::literal) return known_number(literal_value(which));
    if (op == Op::constant) return known_number((*event.constants)[which]);
    if (op == Op::state) return states_[which];
    return {.identity = Instruction::none,
            .is_finite = op == Op::column && event.columns[which].kind == Column::Kind::discount,
            .varies = is_random_input(op)};
  }

  bool is_zero_product(const Known& a, const Known& b) const {
    return (a.is(0) && (assumes_finite_ || b.is_finite)) || (b.is(0) && (assumes_finite_ || a.is_finite));
  }

  // One of its operands, or a number.
  std::optional<Known> simplified(Op op, const Known& a, const Known& b, const Known& c) const {
    if (a.is_number() && b.is_number() && c.is_number()) return known_number(compute(op, a.low, b.low, c.low));
    const auto when = [](bool condition, const Known& value) {
      return condition ? std::optional(value) : std::nullopt;
    };
    switch (op) {
      case Op::copy: return a;
      case Op::add: return a.is(0) ? b : when(b.is(0), a);
      case Op::subtract: return when(b.is(0), a);
      case Op::multiply:
        if (is_zero_product(a, b)) return known_number(0);
        return a.is(1) ? b : when(b.is(1), a);
      case Op::divide: return when(a.is(0) && assumes_finite_, a);
      case Op::fma: return when(is_zero_product(a, b), c);
      case Op::min:
      case Op::max: return when(a.is_same_as(b), a);
      case Op::select:
        if (a.low > 0 || a.high < 0 || (a.is_same_as(b) && c.is(0))) return b;
        [[fallthrough]];
      case Op::blend: return a.is(1) ? b : when(a.is(0) || b.is_same_as(c), c);
      case Op::equal:
        if (a.is_same_as(b) && assumes_finite_) return known_number(1);
        [[fallthrough]];
      case Op::less:
      case Op::less_equal: {
        const std::optional<bool> truth = truth_of(op, a, b);
        return when(truth.has_value(), known_number(truth == true ? 1 : 0));
      }
      case Op::within: return when(a.is_bounded() && b.high <= a.low && a.high <= c.low, known_number(1));
      default: return std::nullopt;
    }
  }

  Known result(Op op, const Known& a, const Known& b, const Known& c) const {
    const bool is_chance = is_comparison(op) || op == Op::within || op >= Op::barrier_survival;
    return simplified(op, a, b, c)
        .value_or(Known{.identity = Instruction::none,
                        .is_finite = is_chance || (op == Op::select && b.is_finite && c.is_finite),
                        .varies = a.varies || b.varies || c.varies});
  }

  const Payoff& payoff_;
  bool assumes_finite_;
  u32 next_identity_ = 0;
  std::vector<Known> states_, values_;
  std::vector<std::vector<u32>> changed_;
  Ending kept_;
};

// The ranges that might mark the end, with the likeliest first.
class Guesses {
 public:
  explicit Guesses(const Payoff& payoff) : payoff_(payoff) {
    const std::span events = std::span(payoff.events).first(payoff.first_closing_event());
    is_stored_.resize(payoff.states->size());
    for (const Event& event : events) add_stored(event);
    for (const Event& event : events) add_tested(event);
    // A fault does end a path, but it would hide the ending that sound paths reach.
    const Code& settlement = *payoff.settlement.code;
    if (settlement.fault == Instruction::none || settlement.instructions[settlement.fault].op != Op::state) return;
    const u32 fault = settlement.instructions[settlement.fault].operands[0];
    std::erase_if(ranges_, [&](const StateRange& range) { return range.state == fault; });
  }

  const std::vector<StateRange>& ranges() const { return ranges_; }

  // A value may also need that other states, such as coupons owed, are 0, and the guess's like in a second run of a
  // script. That is one with the same guess or, `by_start`, any that starts from the same number.
  Ending widest_with(const StateRange& guess, bool by_start) const {
    const std::vector<double>& starts = *payoff_.states;
    Ending ending;
    for (u32 state = 0; state < starts.size(); ++state) {
      const StateRange like = {state, guess.low, guess.high};
      const bool is_like =
          by_start ? starts[state] == starts[guess.state] : std::ranges::find(ranges_, like) != ranges_.end();
      if (state != guess.state) ending.push_back(is_like ? like : StateRange{state, 0, 0});
    }
    ending.push_back(guess);
    return ending;
  }

 private:
  static std::optional<double> number_of(const Event& event, u32 position) {
    const Instruction& instruction = event.code->instructions[position];
    if (instruction.op == Op::literal) return literal_value(instruction.operands[0]);
    return instruction.op == Op::constant ? std::optional((*event.constants)[instruction.operands[0]]) : std::nullopt;
  }

  void add(const StateRange& range) {
    if (is_stored_[range.state] && !range.holds((*payoff_.states)[range.state]) && ranges_.size() < most_guesses &&
        std::ranges::find(ranges_, range) == ranges_.end()) {
      ranges_.push_back(range);
    }
  }

  // Only a decision, or the ramp that smooths one, can end a path.
  void add_stored(const Event& event) {
    std::vector<bool> decides;
    std::vector<std::optional<double>> chosen;  // a number other than 0 that a select may give
    for (const auto& [op, operands, stores] : event.code->instructions) {
      bool own = is_comparison(op) || op == Op::max || op >= Op::select;
      std::optional<double> number = number_of(event, static_cast<u32>(chosen.size()));
      for (int k = 0; k < operand_count(op); ++k) {
        own = own || decides[operands[k]];
        if ((op == Op::copy || (op == Op::select && k > 0)) && number.value_or(0) == 0) number = chosen[operands[k]];
      }
      decides.push_back(own);
      chosen.push_back(number);
      if (stores == Instruction::none) continue;
      is_stored_[stores] = true;
      if (own) add({stores, 0, 0});
      if (own && number) add({stores, *number, *number});
    }
  }

  void add_tested(const Event& event) {
    const std::vector<Instruction>& instructions = event.code->instructions;
    for (const auto& [op, operands, stores] : instructions) {
      for (int k = 0; k < (op == Op::select ? 1 : (is_comparison(op) ? 2 : 0)); ++k) {
        const Instruction& tested = instructions[operands[k]];
        const std::optional<double> limit = op == Op::select ? 0 : number_of(event, operands[1 - k]);
        if (tested.op != Op::state || !limit) continue;
        const u32 state = tested.operands[0];
        if (op == Op::select || op == Op::equal) {
          add({state, *limit + 1, infinity()});  // a flag or a count
        } else if ((op == Op::less) == (k == 0)) {
          add({state, *limit, infinity()});
          add({state, -infinity(), std::nextafter(*limit, -infinity())});
        } else {
          add({state, std::nextafter(*limit, infinity()), infinity()});
          add({state, -infinity(), *limit});
        }
      }
    }
  }

  const Payoff& payoff_;
  std::vector<bool> is_stored_;
  std::vector<StateRange> ranges_;
};

// The part of `ending` that lasts, if that fixes the values; or nothing.
Ending proven(std::span<const Payoff* const> siblings, Ending ending) {
  while (!ending.empty()) {
    Proof proof(*siblings.front(), ending, true);
    if (proof.kept().size() == ending.size()) return proof.fixes_values_of(siblings) ? ending : Ending();
    ending = proof.kept();
  }
  return {};
}

}  // namespace

Expr is_over(const Ending& ending, Rewriting& event) {
  Expr all = 1;
  for (const auto [state, low, high] : ending) all = all && within(event.state(state), low, high);
  return all;
}

Ending find_ending(std::span<const Payoff* const> siblings) {
  const Guesses guesses(*siblings.front());
  for (const StateRange& guess : guesses.ranges()) {
    if (!proven(siblings, {guess}).empty()) return {guess};
    Ending ending = proven(siblings, guesses.widest_with(guess, false));
    if (ending.empty() && guess.low != guess.high) ending = proven(siblings, guesses.widest_with(guess, true));
    if (ending.empty() || ending.back() != guess) continue;
    for (u32 state = 0; state < siblings.front()->states->size(); ++state) {
      Ending fewer = ending;
      if (state == guess.state || std::erase_if(fewer, [&](StateRange range) { return range.state == state; }) == 0)
        continue;
      if (proven(siblings, fewer) == fewer) ending = fewer;
    }
    // The guess may have been carried by the others.
    const Ending others(ending.begin(), ending.end() - 1);
    if (others.empty() || proven(siblings, others) != others) return ending;
  }
  return {};
}

bool survives_overflow(std::span<const Payoff* const> siblings, const Ending& ending) {
  Proof proof(*siblings.front(), ending, false);
  return proof.kept() == ending && proof.fixes_values_of(siblings);
}

void freeze_states(Payoff& payoff, const Ending& ending, Pool& pool) {
  const std::vector<std::vector<u32>> changed = Proof(payoff, ending, false).changed();
  for (std::size_t which = 0; which < changed.size(); ++which) {
    if (changed[which].empty()) continue;
    Rewriting event(payoff.events[which], pool);
    const Expr has_ended = is_over(ending, event);
    event.each_store(event.run(), [&](u32 state, Expr result) {
      const bool may_change = std::ranges::binary_search(changed[which], state);
      event.recorder().store(state, may_change ? select(has_ended, event.state(state), result) : result);
    });
    event.finish();
  }
}

void hide_prices(Payoff& payoff, const Ending& ending, Pool& pool) {
  for (Event& closing : std::span(payoff.events).subspan(payoff.first_closing_event())) {
    Rewriting event(closing, pool);
    const Expr has_ended = is_over(ending, event);
    const auto hidden = [&](std::size_t i, const Operands&) -> std::optional<Expr> {
      if (!is_random_input(event.op(i))) return std::nullopt;
      return select(has_ended, event.op(i) == Op::growth ? 1 : 0, event.recorder().input(event.op(i), event.which(i)));
    };
    event.finish(event.run(hidden), {});
  }
}

void pin_states(Payoff& payoff, const Ending& ending, Pool& pool) {
  Rewriting event(payoff.settlement, pool);
  const std::vector<Expr> results = event.run([&](std::size_t i, const Operands&) -> std::optional<Expr> {
    const auto range = std::ranges::find(ending, event.which(i), &StateRange::state);
    if (event.op(i) != Op::state || range == ending.end() || range->low != range->high) return std::nullopt;
    const Expr state = event.state(range->state);
    return select(equal(state, range->low), range->low, state);
  });
  event.finish(results, results[event.code().value]);
}

}  // namespace lockstep
