// Marks spread backwards from the value, and forwards from the prices.
#include "engine/program/dependence.hpp"

#include <bitset>

#include "engine/base/limits.hpp"
#include "engine/program/rewriting.hpp"

namespace lockstep {
namespace {

// Whether each state reaches the settlement's value.
std::vector<bool> states_that_count(const Payoff& payoff) {
  std::vector<bool> counts(payoff.states->size());
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (std::size_t which = payoff.events.size() + 1; which-- > 0;) {
      const Code& code = *event_of(payoff, which).code;
      std::vector<bool> is_needed(code.instructions.size());
      for (std::size_t i = is_needed.size(); i-- > 0;) {
        const auto& [op, operands, stores] = code.instructions[i];
        const bool is_kept = stores != Instruction::none && counts[stores] && stores != payoff.right->fault;
        if (!is_needed[i] && !is_kept && i != code.value) continue;
        for (int k = 0; k < operand_count(op); ++k) is_needed[operands[k]] = true;
        if (op == Op::state && !counts[operands[0]]) counts[operands[0]] = has_grown = true;
      }
    }
  }
  return counts;
}

}  // namespace

std::vector<DecisiveState> decisive_states(const Payoff& payoff) {
  const ExerciseRight& right = *payoff.right;
  const double end = payoff.last_time();
  const auto last = std::ranges::partition_point(*right.dates, [&](double date) { return is_before(date, end); });
  if (last == right.dates->begin() || !is_future(last[-1])) return {};  // training adds today to the dates

  std::vector<bool> is_set(payoff.states->size());
  std::vector<bool> moves(is_set.size());
  const std::vector<std::vector<bool>> moving = moving_instructions(payoff);
  for (std::size_t which = 0; which < payoff.events.size(); ++which) {
    const Event& event = payoff.events[which];
    if (!event.continuous && is_before(last[-1], (*event.times)[event.first])) continue;
    for (std::size_t i = 0; i < moving[which].size(); ++i) {
      const u32 state = event.code->instructions[i].stores;
      if (state == Instruction::none) continue;
      is_set[state] = true;
      moves[state] = moves[state] || moving[which][i];
    }
  }
  const std::vector<bool> counts = states_that_count(payoff);
  std::vector<DecisiveState> states;
  for (u32 state = 0; state < counts.size(); ++state) {
    const bool is_own = state != right.paid && state != right.least && state != right.most && state != right.fault;
    if (is_own && counts[state] && is_set[state]) states.push_back({state, !moves[state]});
  }
  return states;
}

std::optional<Formula> widest_formula(const Payoff& payoff) {
  using Assets = std::bitset<limits::trade_assets>;
  std::optional<Formula> widest;
  std::size_t most = 1;
  for (std::size_t which = 0; which < payoff.events.size(); ++which) {
    std::vector<std::optional<Assets>> read;  // by each instruction that is such a value
    for (const auto& [op, operands, stores] : payoff.events[which].code->instructions) {
      std::optional<Assets> own = Assets();
      if (op == Op::growth || op == Op::log_return) {
        own->set(operands[0]);
      } else if (operand_count(op) == 0 ? op > Op::constant && op != Op::spot && op != Op::log_spot
                                        : op > Op::max && op != Op::fma) {
        own.reset();
      }
      for (int k = 0; k < operand_count(op) && own; ++k)
        own = read[operands[k]] ? std::optional(*own | *read[operands[k]]) : std::nullopt;
      if (own && own->count() > most) {
        most = own->count();
        widest = {which, static_cast<u32>(read.size())};
      }
      read.push_back(own);
    }
  }
  return widest;
}

}  // namespace lockstep
