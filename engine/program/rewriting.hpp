// What the rewritings of a payoff share: marks that spread through its codes, and an event that is recorded again.
#pragma once

#include <algorithm>

#include "engine/program/pool.hpp"
#include "engine/program/replay.hpp"

namespace lockstep {

// The settlement follows the events.
template <class AnyPayoff>
auto& event_of(AnyPayoff& payoff, std::size_t which) {
  return which < payoff.events.size() ? payoff.events[which] : payoff.settlement;
}

// Marks each instruction that is a source or, as `passes` allows, reads a marked one, until the states settle.
template <class IsSource, class Passes>
std::vector<std::vector<bool>> spread_marks(const Payoff& payoff, const IsSource& is_source, const Passes& passes) {
  std::vector<bool> states(payoff.states->size());
  std::vector<std::vector<bool>> marks(payoff.events.size() + 1);
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (std::size_t which = 0; which < marks.size(); ++which) {
      marks[which].clear();
      for (const auto& [op, operands, stores] : event_of(payoff, which).code->instructions) {
        bool own = op == Op::state ? static_cast<bool>(states[operands[0]]) : is_source(which, marks[which].size(), op);
        for (int k = 0; k < operand_count(op); ++k) own = own || (passes(op, k) && marks[which][operands[k]]);
        if (own && stores != Instruction::none && !states[stores]) states[stores] = has_grown = true;
        marks[which].push_back(own);
      }
    }
  }
  return marks;
}

// Those that change with the prices other than by steps.
inline std::vector<std::vector<bool>> moving_instructions(const Payoff& payoff) {
  return spread_marks(
      payoff, [](std::size_t, std::size_t, Op op) { return is_random_input(op); },
      [](Op op, int k) { return !is_comparison(op) && (op != Op::select || k > 0); });
}

class Rewriting {
 public:
  Rewriting(Event& event, Pool& pool) : event_(event), old_(event), pool_(pool) {}

  Recorder& recorder() { return recorder_; }
  const Code& code() const { return *old_.code; }
  Op op(std::size_t instruction) const { return code().instructions[instruction].op; }
  u32 which(std::size_t input) const { return code().instructions[input].operands[0]; }
  Expr state(u32 index) { return recorder_.input(Op::state, index); }

  template <class Replace>
  std::vector<Expr> run(const Replace& replace) {
    return replay(old_, recorder_, replace);
  }

  std::vector<Expr> run() {
    return run([](std::size_t, const Operands&) { return std::optional<Expr>(); });
  }

  // Like `each`, but the code is the same whatever other columns hold, so that trades share a kernel.
  Expr new_column(const std::vector<double>& values) {
    event_.columns.push_back({Column::Kind::given, pool_.keep(values)});
    return recorder_.input(Op::column, static_cast<u32>(event_.columns.size() - 1));
  }

  // One number for each of the event's times.
  Expr each(const std::vector<double>& values) {
    const Column column = {Column::Kind::given, pool_.keep(values)};
    const auto same = [&](const Column& other) { return other.kind == column.kind && other.values == column.values; };
    const auto index = static_cast<u32>(std::ranges::find_if(event_.columns, same) - event_.columns.begin());
    if (index == event_.columns.size()) event_.columns.push_back(column);
    return recorder_.input(Op::column, index);
  }

  // Calls take(state, its new value).
  template <class Take>
  void each_store(const std::vector<Expr>& results, const Take& take) const {
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (const u32 state = code().instructions[i].stores; state != Instruction::none) take(state, results[i]);
    }
  }

  // Of a settlement, without its test for a fault.
  std::optional<Expr> value(const std::vector<Expr>& results) const {
    if (code().value == Instruction::none) return std::nullopt;
    return results[code().fault == Instruction::none ? code().value : code().instructions[code().value].operands[2]];
  }

  void keep_payments(const std::vector<Expr>& results) {
    for (const Code::Payment& payment : code().payments) {
      const Expr amount = results[payment.amount];
      const Expr discount = results[payment.discount];
      if (payment.is_offer()) recorder_.offer(payment.party, amount, discount, results[payment.total]);
      if (!payment.is_offer()) recorder_.pay(amount, discount);
    }
  }

  void finish(const std::vector<Expr>& results, std::optional<Expr> value, std::optional<Expr> fault = {}) {
    each_store(results, [&](u32 state, Expr result) { recorder_.store(state, result); });
    if (value) recorder_.settle(*value, fault);
    finish();
  }

  // With only the stores that the caller has recorded.
  void finish() {
    event_.code = pool_.keep(recorder_.finish());
    event_.constants = pool_.keep(recorder_.constants());
  }

 private:
  Event& event_;
  Event old_;
  Pool& pool_;
  Recorder recorder_;
};

}  // namespace lockstep
