// Records instructions, simplifies them, and turns them into a Code.
#include "engine/program/expr.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "engine/program/replay.hpp"

namespace lockstep {

double compute(Op op, double a, double b, double c) {
  return dispatch(op, [&]<Op which>() { return apply<which>(a, b, c); });
}

Expr Expr::of(Op op, Expr a, Expr b, Expr c) {
  if (op == Op::select && a.number()) return a.number_ != 0 ? b : c;
  for (const Expr& operand : {a, b, c}) {
    if (operand.recorder_ != nullptr) return operand.recorder_->record(op, a, b, c);
  }
  return compute(op, a.number_, b.number_, c.number_);
}

u32 Recorder::append(Op op, u32 a, u32 b, u32 c) {
  code_.instructions.push_back({op, {a, b, c}});
  return static_cast<u32>(code_.instructions.size() - 1);
}

u32 Recorder::position(Expr value) {
  if (value.recorder_ != nullptr) return value.position_;
  if (value.is_literal_) return append(Op::literal, high_word(value.number_));
  constants_.push_back(value.number_);
  return append(Op::constant, static_cast<u32>(constants_.size() - 1));
}

Expr Recorder::record(Op op, Expr a, Expr b, Expr c) {
  const u32 first = position(a);
  const u32 second = operand_count(op) > 1 ? position(b) : 0;
  const u32 third = operand_count(op) > 2 ? position(c) : 0;
  const auto at = [&](u32 position) { return code_.instructions[position]; };
  if (op == Op::add) {
    // Adding a product is one FMA: this is decided here, so it is the same on every backend.
    for (const auto& [product, addend] : {std::pair(second, first), std::pair(first, second)}) {
      if (at(product).op != Op::multiply) continue;
      return {this, append(Op::fma, at(product).operands[0], at(product).operands[1], addend)};
    }
  }
  if (op == Op::log && at(first).op == Op::multiply) {
    // The log of a price needs neither exp nor log.
    const Instruction spot = at(at(first).operands[0]);
    const Instruction growth = at(at(first).operands[1]);
    if (spot.op == Op::spot && growth.op == Op::growth) {
      const Expr log_spot = input(Op::log_spot, spot.operands[0]);
      return log_spot + input(Op::log_return, growth.operands[0]);
    }
  }
  return {this, append(op, first, second, third)};
}

// It is read after the event, when a state variable may have changed.
u32 Recorder::lasting_position(Expr value) {
  const u32 found = position(value);
  return code_.instructions[found].op == Op::state ? append(Op::copy, found) : found;
}

void Recorder::pay(Expr amount, Expr discount) {
  code_.payments.push_back({.amount = lasting_position(amount), .discount = lasting_position(discount)});
}

void Recorder::offer(Party party, Expr amount, Expr discount, Expr total) {
  code_.payments.push_back({lasting_position(amount), lasting_position(discount), lasting_position(total), party});
}

void Recorder::output(Expr value) { code_.outputs.push_back(lasting_position(value)); }

void Recorder::control(Expr control, Expr plain_value) {
  code_.control = position(control);
  code_.plain_value = position(plain_value);
}

void Recorder::settle(Expr value, std::optional<Expr> fault) {
  code_.value = position(value);
  if (fault) code_.fault = position(*fault);
}

std::optional<std::vector<double>> Recorder::known_values(
    Expr value, std::size_t times, const std::function<std::optional<double>(u32, std::size_t)>& column) {
  const u32 root = position(value);
  std::vector<double> values(times);
  bool is_known = true;
  for (std::size_t i = 0; i < times && is_known; ++i) {
    const auto input = [&](Op op, u32 which) {
      const std::optional<double> given = op == Op::column ? column(which, i) : std::nullopt;
      is_known = is_known && given;
      return given.value_or(0);
    };
    values[i] = *value_of({.code = &code_, .constants = &constants_, .columns = {}}, root, input).number();
  }
  return is_known ? std::optional(std::move(values)) : std::nullopt;
}

// The instructions whose results outlast the code.
std::vector<u32*> Recorder::roots() {
  std::vector<u32*> roots;
  Code::each_root(code_, [&](u32& root) { roots.push_back(&root); });
  for (auto& store : stores_) roots.push_back(&store.second);
  return roots;
}

// Later uses of an instruction that repeats an earlier one go to that.
void Recorder::share_repeats() {
  std::vector<Instruction>& instructions = code_.instructions;
  std::vector<u32> first(instructions.size());
  std::vector<u32> table(std::bit_ceil(2 * instructions.size()), Instruction::none);
  for (u32 i = 0; i < instructions.size(); ++i) {
    Instruction& own = instructions[i];
    for (int k = 0; k < operand_count(own.op); ++k) own.operands[k] = first[own.operands[k]];
    const auto is_same = [&](u32 other) {
      return instructions[other].op == own.op && std::ranges::equal(instructions[other].operands, own.operands);
    };
    std::size_t at =
        ((own.operands[2] * 8191 + own.operands[1]) * 131 + own.operands[0]) * 37 + static_cast<u32>(own.op);
    while (table[at %= table.size()] != Instruction::none && !is_same(table[at])) ++at;
    first[i] = table[at] = std::min(table[at], i);
  }
  for (u32* root : roots()) *root = first[*root];
}

void Recorder::drop_unused() {
  std::vector<Instruction>& instructions = code_.instructions;
  const std::vector<u32*> roots = this->roots();

  std::vector<bool> used(instructions.size());
  for (const u32* root : roots) used[*root] = true;
  for (std::size_t i = instructions.size(); i-- > 0;) {
    for (int k = 0; used[i] && k < operand_count(instructions[i].op); ++k) used[instructions[i].operands[k]] = true;
  }
  std::vector<u32> moved(instructions.size());
  u32 kept = 0;
  for (std::size_t i = 0; i < instructions.size(); ++i) {
    if (!used[i]) continue;
    Instruction instruction = instructions[i];
    for (int k = 0; k < operand_count(instruction.op); ++k) instruction.operands[k] = moved[instruction.operands[k]];
    moved[i] = kept;
    instructions[kept++] = instruction;
  }
  instructions.resize(kept);
  for (u32* root : roots) *root = moved[*root];
}

// An instruction writes straight into a state variable whose old value nothing reads later. Other stores are copies
// at the end.
void Recorder::place_stores() {
  std::vector<Instruction>& instructions = code_.instructions;
  for (auto& store : stores_) {
    if (instructions[store.second].op == Op::state) store.second = append(Op::copy, store.second);
  }
  std::map<u32, u32> last_read;
  for (u32 i = 0; i < instructions.size(); ++i) {
    for (int k = 0; k < operand_count(instructions[i].op); ++k) {
      const Instruction& operand = instructions[instructions[i].operands[k]];
      if (operand.op == Op::state) last_read[operand.operands[0]] = i;
    }
  }
  for (const auto& [state, value] : stores_) {
    const bool direct = operand_count(instructions[value].op) > 0 && instructions[value].stores == Instruction::none &&
                        last_read[state] <= value;
    const u32 writer = direct ? value : append(Op::copy, value);
    instructions[writer].stores = state;
  }
}

Code Recorder::finish() {
  std::erase_if(stores_, [&](const auto& store) {
    const Instruction& value = code_.instructions[store.second];
    return value.op == Op::state && value.operands[0] == store.first;
  });
  share_repeats();
  drop_unused();
  place_stores();
  return std::move(code_);
}

}  // namespace lockstep
