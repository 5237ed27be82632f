// Cuts the instructions into passes, and gives memory only to the results that need it.
#include "engine/cpu/routine.hpp"

#include <algorithm>
#include <span>

namespace lockstep {
namespace {

constexpr u32 no_position = Instruction::none;

// What the layout needs to know of one instruction.
struct Lifetime {
  bool is_uniform = false;
  bool is_in_preamble = false;
  u32 pass = no_position;
  u32 held = no_position;  // in a chain: which operand is in the registers
  bool loads = false;      // and whether that must first be put there
  u32 reads = 0;           // of its result from memory that are still to come
  bool leaves_pass = false;
};

// Hands out the lowest numbers, so that few stay in the cache.
class Slots {
 public:
  u32 take() {
    if (free_.empty()) return count_++;
    const u32 slot = free_.back();
    free_.pop_back();
    return slot;
  }
  void give_back(u32 slot) { free_.push_back(slot); }
  u32 count() const { return count_; }

 private:
  std::vector<u32> free_;
  u32 count_ = 0;
};

std::span<const u32> operands_in(const Instruction& instruction) {
  return {instruction.operands, static_cast<std::size_t>(operand_count(instruction.op))};
}

u32 form_number(Op op, u32 held, u32 uniform) {
  u32 number = 0;
  for (const Op other : LinkForm::ops) {
    const u32 kinds = 1U << (operand_count(other) - 1);
    if (other == op) return number + held * kinds + uniform;
    number += operand_count(other) * kinds;
  }
  return no_position;
}

// Returns the instructions of each pass.
std::vector<std::vector<u32>> cut_into_passes(const std::vector<Instruction>& instructions,
                                              std::vector<Lifetime>& lives) {
  std::vector<std::vector<u32>> passes;
  bool is_chain_open = false;
  for (u32 i = 0; i < instructions.size(); ++i) {
    const auto& [op, operands, stores] = instructions[i];
    const bool is_input = operand_count(op) == 0;
    const bool has_row = is_input ? op == Op::state || is_random_input(op)
                                  : !std::ranges::all_of(operands_in(instructions[i]),
                                                         [&](u32 operand) { return lives[operand].is_uniform; });
    lives[i].is_uniform = !has_row && stores == no_position;
    lives[i].is_in_preamble = is_input || lives[i].is_uniform;
    if (lives[i].is_in_preamble) continue;
    const bool is_cheap = has_row && form_number(op, 0, 0) != no_position;
    if (!is_cheap || !is_chain_open) passes.emplace_back();
    is_chain_open = is_cheap;
    passes.back().push_back(i);
    lives[i].pass = static_cast<u32>(passes.size() - 1);
  }
  return passes;
}

// Decides what each link finds in the registers, and counts the other reads.
void count_reads(const Code& code, const std::vector<std::vector<u32>>& passes, std::vector<Lifetime>& lives) {
  for (const std::vector<u32>& pass : passes) {
    for (std::size_t n = 0; n < pass.size(); ++n) {
      Lifetime& own = lives[pass[n]];
      const std::span<const u32> operands = operands_in(code.instructions[pass[n]]);
      if (pass.size() > 1) {
        auto held = std::ranges::find(operands, n > 0 ? pass[n - 1] : no_position);
        own.loads = held == operands.end();
        if (own.loads) held = std::ranges::find_if(operands, [&](u32 operand) { return !lives[operand].is_uniform; });
        own.held = static_cast<u32>(held - operands.begin());
      }
      for (u32 k = 0; k < operands.size(); ++k) {
        Lifetime& read = lives[operands[k]];
        if (k != own.held || own.loads) ++read.reads;
        read.leaves_pass = read.leaves_pass || read.pass != own.pass;
      }
    }
  }
  // A root has a read that never comes.
  Code::each_root(code, [&](u32 root) {
    ++lives[root].reads;
    lives[root].leaves_pass = true;
  });
}

Link link_of(const Instruction& instruction, u32 keeps, const Lifetime& own, const std::vector<Lifetime>& lives) {
  Link link = {
      .form = 0, .loads = own.loads ? instruction.operands[own.held] : no_position, .others = {}, .keeps = keeps};
  u32 uniform = 0;
  for (u32 k = 0, other = 0; k < operands_in(instruction).size(); ++k) {
    if (k == own.held) continue;
    uniform |= u32{lives[instruction.operands[k]].is_uniform} << other;
    link.others[other++] = instruction.operands[k];
  }
  link.form = form_number(instruction.op, own.held, uniform);
  return link;
}

template <class Item>
Items<Item> items_of(const std::vector<Item>& items) {
  return {items.data(), static_cast<u32>(items.size())};
}

}  // namespace

Routine::Routine(const Code& code) {
  using Kind = Placement::Kind;
  std::vector<Lifetime> lives(code.instructions.size());
  const std::vector<std::vector<u32>> passes = cut_into_passes(code.instructions, lives);
  count_reads(code, passes, lives);
  for (u32 i = 0; i < lives.size(); ++i) {
    if (lives[i].is_in_preamble) preamble_.push_back(i);
  }

  Slots rows;
  Slots blocks;
  std::vector<Placement> places(lives.size(), {no_position, Kind::state, 0});
  for (const std::vector<u32>& pass : passes) {
    const bool is_chain = pass.size() > 1;
    passes_.push_back(is_chain ? Pass{static_cast<u32>(links_.size()), static_cast<u32>(pass.size())}
                               : Pass{pass.front(), 0});
    for (const u32 i : pass) {
      const Instruction& instruction = code.instructions[i];
      const Lifetime& own = lives[i];
      for (u32 k = 0; k < operands_in(instruction).size(); ++k) {
        const Placement& read = places[instruction.operands[k]];
        if ((k == own.held && !own.loads) || --lives[instruction.operands[k]].reads != 0) continue;
        if (read.kind != Kind::state) (read.kind == Kind::row ? rows : blocks).give_back(read.index);
      }
      if (instruction.stores != no_position) {
        places[i] = {i, Kind::state, instruction.stores};
      } else if (own.leaves_pass || !is_chain) {
        places[i] = {i, Kind::row, rows.take()};
      } else if (own.reads != 0) {
        places[i] = {i, Kind::block, blocks.take()};
      }
      if (places[i].instruction != no_position) placements_.push_back(places[i]);
      if (is_chain) links_.push_back(link_of(instruction, places[i].instruction, own, lives));
    }
  }
  rows_ = rows.count();
  view_ = {.instructions = code.instructions.data(),
           .preamble = items_of(preamble_),
           .placements = items_of(placements_),
           .passes = items_of(passes_),
           .links = links_.data(),
           .blocks = blocks.count()};
}

}  // namespace lockstep
