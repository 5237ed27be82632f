// States take the odd slots, and results the even ones, so that a code does not depend on the program that it is in.
#include "engine/cuda/panel_code.hpp"

#include <unordered_map>
#include <utility>

namespace lockstep {
namespace {

class Lowering {
 public:
  Lowering(const Code& code, PanelCode& out)
      : code_(code), out_(out), slots_(code.instructions.size(), MicroOp::no_slot) {
    list_steps();
    for (std::size_t step = 0; step < steps_.size(); ++step) write(step);
    out.ops.push_back({MicroOp::end, {static_cast<u32>(code.outputs.size())}});
  }

 private:
  // An instruction that does something, or an output of one.
  struct Step {
    u32 position;
    std::optional<u32> output;
    std::vector<u32> reads;
  };

  static bool is_operand(Op op) { return op == Op::literal || op == Op::constant || op == Op::state; }

  // Each output is given as soon as it and those before it are there.
  void list_steps() {
    last_reads_.assign(code_.instructions.size(), 0);
    u32 outputs = 0;
    for (u32 i = 0; i < code_.instructions.size(); ++i) {
      const auto& [op, operands, stores] = code_.instructions[i];
      if (!is_operand(op)) steps_.push_back({i, std::nullopt, {operands, operands + operand_count(op)}});
      for (; outputs < code_.outputs.size() && code_.outputs[outputs] <= i; ++outputs)
        steps_.push_back({code_.outputs[outputs], outputs, {code_.outputs[outputs]}});
    }
    for (std::size_t step = 0; step < steps_.size(); ++step) {
      for (const u32 read : steps_[step].reads) last_reads_[read] = step;
    }
  }

  std::pair<MicroOp::Source, u32> source_of(u32 position) const {
    const auto& [op, operands, stores] = code_.instructions[position];
    if (op == Op::state) return {MicroOp::slot, 2 * operands[0] + 1};
    if (is_operand(op)) return {op == Op::literal ? MicroOp::literal : MicroOp::number, operands[0]};
    return {position == last_ ? MicroOp::last : MicroOp::slot, slots_[position]};
  }

  // Unless its result is read only while it is still the last.
  bool needs_slot(std::size_t step) const {
    std::size_t next = step + 1;
    while (next < steps_.size() && steps_[next].output) ++next;
    return last_reads_[steps_[step].position] > next;
  }

  u32 take_slot() {
    if (free_.empty()) return 2 * taken_++;
    const u32 slot = free_.back();
    free_.pop_back();
    return slot;
  }

  void write(std::size_t step) {
    const auto& [position, output, reads] = steps_[step];
    const Instruction& instruction = code_.instructions[position];
    MicroOp op = {output ? MicroOp::output : static_cast<u32>(instruction.op),
                  {instruction.operands[0], output.value_or(0)}};
    for (u32 k = 0; k < reads.size(); ++k) {
      const auto [source, index] = source_of(reads[k]);
      op.head |= source << (8 + 2 * k);
      op.operands[k] = index;
      if (source == MicroOp::slot) out_.slots = std::max(out_.slots, index + 1);
    }
    for (const u32 read : reads) {
      if (last_reads_[read] == step && slots_[read] % 2 == 0)
        free_.push_back(std::exchange(slots_[read], MicroOp::no_slot));
    }
    u32 slot = MicroOp::no_slot;
    if (!output) {
      if (instruction.stores != Instruction::none || needs_slot(step)) {
        slot = slots_[position] = instruction.stores != Instruction::none ? 2 * instruction.stores + 1 : take_slot();
        out_.slots = std::max(out_.slots, slot + 1);
      }
      last_ = position;
    }
    op.head |= slot << 16;
    out_.ops.push_back(op);
  }

  const Code& code_;
  PanelCode& out_;
  std::vector<Step> steps_;
  std::vector<std::size_t> last_reads_;  // the step, for each instruction
  std::vector<u32> slots_, free_;
  u32 taken_ = 0;
  u32 last_ = Instruction::none;
};

}  // namespace

PanelCode::PanelCode(const PanelTask& task) {
  for (const PanelProgram& trade : task.trades) programs.push_back(&trade);
  if (task.netting) programs.push_back(task.netting->statistics);
  std::unordered_map<const Code*, u32> first_ops;
  for (const PanelProgram* program : programs) {
    for (PanelCall call : program->calls) {
      const auto [known, is_new] = first_ops.try_emplace(&program->code_of(call), static_cast<u32>(ops.size()));
      if (is_new) Lowering(*known->first, *this);
      call.code = known->second;
      call.first_number += number_count;
      call.first_input += row_count;
      if (call.kind == PanelCall::Kind::post) call.first_target += row_count;
      calls.push_back(call);
    }
    first_calls.push_back(static_cast<u32>(calls.size()));
    number_count += static_cast<u32>(program->numbers.size());
    row_count += static_cast<u32>(program->rows.size());
  }
}

}  // namespace lockstep
