// When the registers run out, the result whose next use is furthest gives way (Belady 1966).
#include "engine/cpu/machine_code.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace lockstep {
namespace {

using x86::Arithmetic;
using x86::Predicate;
using x86::Register;
using x86::Source;

constexpr u32 spill_bytes = 64;

class BodyWriter {
 public:
  BodyWriter(const Code& code, std::span<const u32> run, const Homes& homes, u32 first_spill, x86::Assembler& out)
      : code_(code), homes_(homes), out_(out), spills_end_(first_spill), holders_(out.registers(), Instruction::none) {
    list_uses(run);
    for (const u32 position : run) write(position);
  }

  u32 spills_end() const { return spills_end_; }

 private:
  struct Result {
    std::vector<u32> uses = {};  // that are still to come, as a number, with the next one last
    std::optional<Register> held_in = {};
    std::optional<x86::Memory> spilled_to = {};
  };

  // A choice needs no number for its condition if the mask still holds that.
  void list_uses(std::span<const u32> run) {
    u32 masked = Instruction::none;
    for (const u32 position : run) {
      const auto& [op, operands, stores] = code_.instructions[position];
      for (int k = op == Op::select && operands[0] == masked ? 1 : 0; k < operand_count(op); ++k)
        results_[operands[k]].uses.push_back(position);
      if (op == Op::select || is_comparison(op)) masked = op == Op::select ? operands[0] : position;
    }
    for (auto& [position, result] : results_) std::ranges::reverse(result.uses);
  }

  x86::Memory memory_of(u32 position) { return homes_[position] ? *homes_[position] : *results_[position].spilled_to; }

  // The operands of the instruction in hand have the nearest uses, so they keep theirs.
  Register take_register(u32 position) {
    const auto next_use = [&](u32 holder) {
      return holder == Instruction::none || results_[holder].uses.empty() ? ~0U : results_[holder].uses.back();
    };
    const auto holder = std::ranges::max_element(holders_, {}, next_use);
    const auto taken = static_cast<Register>(holder - holders_.begin());
    if (*holder != Instruction::none) {
      Result& old = results_[*holder];
      old.held_in.reset();
      if (!old.uses.empty() && !homes_[*holder] && !old.spilled_to) {
        old.spilled_to = x86::InScratch{spills_end_};
        spills_end_ += spill_bytes;
        out_.store(*old.spilled_to, taken);
      }
    }
    *holder = position;
    results_[position].held_in = taken;
    return taken;
  }

  Register in_register(u32 position) {
    if (const std::optional<Register> held = results_[position].held_in) return *held;
    const Register taken = take_register(position);
    out_.load(taken, memory_of(position));
    return taken;
  }

  // A row that will be read again is worth a register.
  Source as_source(u32 position) {
    const Result& result = results_[position];
    if (result.held_in) return *result.held_in;
    const x86::Memory memory = memory_of(position);
    return std::holds_alternative<x86::InRow>(memory) && result.uses.size() > 1 ? Source(in_register(position))
                                                                                : memory;
  }

  void note_reads(std::span<const u32> operands) {
    for (const u32 operand : operands) results_[operand].uses.pop_back();
  }

  // The sum goes in the addend's register, or in a copy if that is needed again.
  void write_fma(u32 position, std::span<const u32> operands) {
    const bool swaps = !results_[operands[0]].held_in && results_[operands[1]].held_in;
    const Register a = in_register(operands[swaps ? 1 : 0]);
    const Source b = as_source(operands[swaps ? 0 : 1]);
    Result& addend = results_[operands[2]];
    if (addend.held_in && addend.uses.size() == 1) {
      holders_[*addend.held_in] = position;
      results_[position].held_in = std::exchange(addend.held_in, std::nullopt);
    } else {
      const Register copy = take_register(position);
      out_.load(copy, addend.held_in ? Source(*addend.held_in) : memory_of(operands[2]));
    }
    out_.add_product(*results_[position].held_in, a, b);
    note_reads(operands);
  }

  void write_select(u32 position, std::span<const u32> operands) {
    if (std::exchange(masked_, operands[0]) != operands[0]) {
      out_.compare(Predicate::not_equal, in_register(operands[0]), x86::Constant::zero);
      note_reads(operands.first(1));
    }
    const Register otherwise = in_register(operands[2]);
    const Source chosen = as_source(operands[1]);
    note_reads(operands.subspan(1));
    out_.blend(take_register(position), otherwise, chosen);
  }

  // With one operand or two.
  void write_simple(u32 position, Op op, std::span<const u32> operands) {
    const Register a = in_register(operands[0]);
    const Source b = operands.size() > 1 ? as_source(operands[1]) : a;
    note_reads(operands);
    if (is_comparison(op)) {
      out_.compare(op == Op::equal ? Predicate::equal : (op == Op::less ? Predicate::less : Predicate::less_equal), a,
                   b);
      masked_ = position;
      if (homes_[position] || !results_[position].uses.empty()) out_.mask_to_number(take_register(position));
      return;
    }
    const Register to = take_register(position);
    switch (op) {
      case Op::negate: return out_.arithmetic(Arithmetic::bit_xor, to, a, x86::Constant::sign);
      case Op::abs: return out_.arithmetic(Arithmetic::bit_and, to, a, x86::Constant::all_but_sign);
      case Op::sqrt: return out_.square_root(to, a);
      case Op::add: return out_.arithmetic(Arithmetic::add, to, a, b);
      case Op::subtract: return out_.arithmetic(Arithmetic::subtract, to, a, b);
      case Op::multiply: return out_.arithmetic(Arithmetic::multiply, to, a, b);
      case Op::divide: return out_.arithmetic(Arithmetic::divide, to, a, b);
      case Op::min: return out_.arithmetic(Arithmetic::min, to, a, b);
      case Op::max: return out_.arithmetic(Arithmetic::max, to, a, b);
      default: return out_.load(to, a);
    }
  }

  void write(u32 position) {
    const Instruction& instruction = code_.instructions[position];
    const std::span operands(instruction.operands, operand_count(instruction.op));
    if (instruction.op == Op::fma) {
      write_fma(position, operands);
    } else if (instruction.op == Op::select) {
      write_select(position, operands);
    } else {
      write_simple(position, instruction.op, operands);
    }
    if (homes_[position]) out_.store(*homes_[position], *results_[position].held_in);
  }

  const Code& code_;
  const Homes& homes_;
  x86::Assembler& out_;
  u32 spills_end_;
  std::vector<u32> holders_;  // the result in each register
  std::unordered_map<u32, Result> results_;
  u32 masked_ = Instruction::none;  // the result whose truth the mask holds
};

}  // namespace

bool has_machine_code(Op op) {
  return (op >= Op::copy && op <= Op::abs) || op == Op::sqrt || (op >= Op::add && op <= Op::select);
}

u32 write_machine_code(const Code& code, std::span<const u32> run, const Homes& homes, u32 first_spill,
                       x86::Assembler& out) {
  return BodyWriter(code, run, homes, first_spill, out).spills_end();
}

}  // namespace lockstep
