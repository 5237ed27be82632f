// Builds small payoffs on one asset, and runs them on prices that a test chooses.
#pragma once

#include <gmock/gmock.h>

#include <map>

#include "engine/program/builder.hpp"

namespace lockstep::test {

class Programs : public testing::Test {
 protected:
  static constexpr double spot = 100;

  // Runs a code on the states, with the asset at `price`, and returns each instruction's result.
  std::vector<double> run(const Event& event, std::size_t occurrence, double price, std::vector<double>& states) const {
    const double time = (*event.times)[occurrence];
    const auto input = [&](Op op, u32 which) -> double {
      switch (op) {
        case Op::literal: return literal_value(which);
        case Op::constant: return (*event.constants)[which];
        case Op::column: return event.columns[which].at(occurrence, time, time, rate);
        case Op::state: return states[which];
        case Op::spot: return spot;
        case Op::growth: return price / spot;
        default: throw std::logic_error("no such input in these tests");
      }
    };
    std::vector<double> results;
    for (const Instruction& instruction : event.code->instructions) {
      const int count = operand_count(instruction.op);
      const auto operand = [&](int k) { return k < count ? results[instruction.operands[k]] : 0; };
      results.push_back(count == 0 ? input(instruction.op, instruction.operands[0])
                                   : compute(instruction.op, operand(0), operand(1), operand(2)));
      if (instruction.stores != Instruction::none) states[instruction.stores] = results.back();
    }
    return results;
  }

  // Of the events still to come, with a price for each of their times.
  double value(const Payoff& payoff, const std::map<double, double>& prices) const {
    std::vector<double> states = *payoff.states;
    for (const auto& [time, price] : prices) {
      for (const Event& event : payoff.events) {
        for (std::size_t i = event.first; i < event.times->size(); ++i) {
          if ((*event.times)[i] == time) run(event, i, price, states);
        }
      }
    }
    return run(payoff.settlement, 0, 0, states)[payoff.settlement.code->value];
  }

  PayoffBuilder builder() { return {pool, {0}, level}; }

  Pool pool;
  Level level = {.kind = Level::Kind::single, .parts = {{{0}}}, .initials = {}};
  Curve rate{0.05};
};

}  // namespace lockstep::test
