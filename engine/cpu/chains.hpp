// A code as the CPU's interpreter runs it. engine/cpu/routine.cpp makes this, and program_stage.hpp follows it.
//
// Cheap instructions in a row form a *chain*. The interpreter takes a block of lanes through a whole chain, with the
// latest result in registers, so most results are never stored. Any other instruction is a pass over its rows.
#pragma once

#include "engine/program/operation.hpp"

namespace lockstep {

inline constexpr u32 widest_block = 256;  // in lanes
inline constexpr u32 widest_vector = 32;

// How a link takes its operands: one is in the registers, and each of the others is a row or the same in every lane.
struct LinkForm {
  static constexpr Op ops[] = {Op::copy,       Op::negate, Op::abs, Op::add,    Op::subtract,
                               Op::multiply,   Op::divide, Op::min, Op::max,    Op::less,
                               Op::less_equal, Op::equal,  Op::fma, Op::select, Op::chain};
  static constexpr u32 count = 75;

  Op op;
  u32 held;     // which operand is in the registers
  u32 uniform;  // a bit for each of the others, in order

  static LOCKSTEP_INLINE constexpr LinkForm numbered(u32 number) {
    for (const Op op : ops) {
      const u32 kinds = 1U << (operand_count(op) - 1);
      if (number < operand_count(op) * kinds) return {op, number / kinds, number % kinds};
      number -= operand_count(op) * kinds;
    }
    return {Op::literal, 0, 0};
  }
};

static_assert(LinkForm::numbered(LinkForm::count - 1).op != Op::literal &&
              LinkForm::numbered(LinkForm::count).op == Op::literal);

// These are positions of instructions, or none.
struct Link {
  u32 form;
  u32 loads;  // into the registers, before it runs
  u32 others[2];
  u32 keeps;  // its own position, if its result goes to memory too
};

// A chain, or one instruction.
struct Pass {
  u32 first, links;  // with no links, `first` is the instruction
};

// Where a result goes.
struct Placement {
  enum class Kind : u32 {
    state,
    row,
    block,  // it is read only within its chain
  };

  u32 instruction;
  Kind kind;
  u32 index;
};

template <class Item>
struct Items {
  const Item* first;
  u32 size;

  LOCKSTEP_INLINE const Item* begin() const { return first; }
  LOCKSTEP_INLINE const Item* end() const { return first + size; }
};

struct RoutineView {
  const Instruction* instructions;
  Items<u32> preamble;  // the inputs, and all that is the same in every lane; each has a vector of scratch
  Items<Placement> placements;
  Items<Pass> passes;
  const Link* links;
  u32 blocks;  // of scratch
};

}  // namespace lockstep
