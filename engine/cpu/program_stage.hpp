// The interpreter of payoff programs, for any lane type. engine/cpu/chains.hpp describes what it runs.
#pragma once

#include "engine/cpu/stages.hpp"
#include "models/asset.hpp"
#include "numerics/lane_twice.hpp"

namespace lockstep {

// The part of a lane that fills one register.
template <class Real>
struct RegisterOf {
  using Type = Real;
};
template <class Half>
struct RegisterOf<Twice<Half>> : RegisterOf<Half> {};

template <class Real>
struct ProgramStage {
  using Register = typename RegisterOf<Real>::Type;
  static constexpr u32 width = Lanes<Real>::width;
  static constexpr u32 register_width = Lanes<Register>::width;
  static constexpr u32 block_registers = sizeof(Register) == 64 ? 16 : 8;  // half of all
  static constexpr u32 block = block_registers * register_width;
  static_assert(block <= widest_block && width <= widest_vector);

  static LOCKSTEP_INLINE Operand input(const Frame& frame, const Invocation& call, Op op, u64 which, double* spare) {
    const u64 lanes = frame.lanes;
    const auto row = [](const double* values) { return Operand{values, ~0U}; };
    const ModelState state = ModelState::of(static_cast<u32>(which));  // for other inputs, its asset is the operand
    const auto asset = [&](u64 part) { return frame.assets[state.asset] + part * lanes; };
    const auto repeated = [&](Real value) {
      store(spare, value);
      return Operand{spare, 0};
    };
    switch (op) {
      case Op::literal: return repeated(literal_value(static_cast<u32>(which)));
      case Op::constant: return repeated(given<Real>(call.constants[which]));
      case Op::column: return repeated(given<Real>(call.columns[which]));
      case Op::state: return row(call.states + which * lanes);
      case Op::draw: return row(frame.draws + which * lanes);
      case Op::log_spot: return repeated(given<Real>(frame.spots[which].log_spot));
      case Op::log_return: return row(asset(log_return_row));
      case Op::model_state: return row(asset(log_return_row + 1 + state.index));
      case Op::bridge_start: return row(asset(bridge_start_row));
      case Op::bridge_end: return row(asset(bridge_end_row));
      case Op::bridge_variance: return row(asset(bridge_variance_row));
      case Op::bridge_skew: return row(asset(bridge_skew_row));
      case Op::growth: break;
      default: return repeated(given<Real>(frame.spots[which].spot));
    }
    double* growths = asset(growth_row);
    if (!frame.grown[which]) {
      const AssetShape shape = frame.layouts[which].shape;
      const double* log_returns = asset(log_return_row);
      for (u32 i = 0; i < lanes; i += width) store(growths + i, growth(shape, load<Real>(log_returns + i)));
      frame.grown[which] = true;
    }
    return row(growths);
  }

  // Over the first `lanes`.
  static void run_instruction(const Instruction& instruction, const Operand* results, double* out, u32 lanes) {
    dispatch(instruction.op, [&]<Op op>() {
      const Operand a = results[instruction.operands[0]];
      const Operand b = operand_count(op) > 1 ? results[instruction.operands[1]] : a;
      const Operand c = operand_count(op) > 2 ? results[instruction.operands[2]] : a;
      double* const to = out;
      for (u32 i = 0, end = lanes; i < end; i += width)
        store(to + i, apply<op>(a.at<Real>(i), b.at<Real>(i), c.at<Real>(i)));
    });
  }

  // One of a link's operands that is not in the registers.
  template <bool is_uniform>
  struct Other {
    const double* values;
    Register value = is_uniform ? Register(*values) : Register(0.0);

    LOCKSTEP_INLINE Other(Operand operand, u32 lane)
        : values(is_uniform ? operand.values : operand.values + (lane & operand.index_mask)) {}
    LOCKSTEP_INLINE Register operator[](u32 k) const {
      return is_uniform ? value : load<Register>(values + k * register_width);
    }
  };

  template <u32 number, u32 registers>
  static LOCKSTEP_INLINE void run_link(Register (&held)[registers], const Link& link, const Operand* results,
                                       u32 lane) {
    if constexpr (number >= LinkForm::count) {
      __builtin_unreachable();
    } else {
      constexpr LinkForm form = LinkForm::numbered(number);
      constexpr int count = operand_count(form.op);
      const Other<(form.uniform & 1) != 0> first(count > 1 ? results[link.others[0]] : Operand(), lane);
      const Other<(form.uniform & 2) != 0> second(count > 2 ? results[link.others[1]] : Operand(), lane);
      LOCKSTEP_UNROLL
      for (u32 k = 0; k < registers; ++k) {
        const Register x = count > 1 ? first[k] : held[k];
        const Register y = count > 2 ? second[k] : held[k];
        if constexpr (form.held == 0) held[k] = apply<form.op>(held[k], x, y);
        if constexpr (form.held == 1) held[k] = apply<form.op>(x, held[k], y);
        if constexpr (form.held == 2) held[k] = apply<form.op>(x, y, held[k]);
      }
    }
  }

#define LOCKSTEP_LINK(number)                      \
  case (number):                                   \
    run_link<(number)>(held, link, results, lane); \
    break;
#define LOCKSTEP_LINKS(first) \
  LOCKSTEP_LINK(first)        \
  LOCKSTEP_LINK((first) + 1) LOCKSTEP_LINK((first) + 2) LOCKSTEP_LINK((first) + 3) LOCKSTEP_LINK((first) + 4)
#define LOCKSTEP_MANY_LINKS(first) \
  LOCKSTEP_LINKS(first)            \
  LOCKSTEP_LINKS((first) + 5) LOCKSTEP_LINKS((first) + 10) LOCKSTEP_LINKS((first) + 15) LOCKSTEP_LINKS((first) + 20)

  // Takes whole blocks from `lane` on, and returns the first lane that is left.
  template <u32 registers>
  [[gnu::noinline]] static u32 run_chain(Items<Link> links, const Operand* results, u32 lane, u32 lanes) {
    Register held[registers] = {};
    for (; lane + registers * register_width <= lanes; lane += registers * register_width) {
      const auto row = [&](u32 position) { return results[position].values + (lane & results[position].index_mask); };
      for (const Link& link : links) {
        if (link.loads != Instruction::none) {
          const double* const from = row(link.loads);
          LOCKSTEP_UNROLL
          for (u32 k = 0; k < registers; ++k) held[k] = load<Register>(from + k * register_width);
        }
        static_assert(LinkForm::count <= 75);
        switch (link.form) {
          LOCKSTEP_MANY_LINKS(0)
          LOCKSTEP_MANY_LINKS(25)
          LOCKSTEP_MANY_LINKS(50)
          default: __builtin_unreachable();
        }
        if (link.keeps != Instruction::none) {
          auto* const to = const_cast<double*>(row(link.keeps));
          LOCKSTEP_UNROLL
          for (u32 k = 0; k < registers; ++k) store(to + k * register_width, held[k]);
        }
      }
    }
    return lane;
  }

#undef LOCKSTEP_MANY_LINKS
#undef LOCKSTEP_LINKS
#undef LOCKSTEP_LINK

  static void interpret(const Frame& frame, const Invocation& call) {
    const RoutineView& routine = call.routine;
    Operand* const results = frame.results;
    double* scratch = frame.scratch;
    for (const u32 position : routine.preamble) {
      const Instruction& instruction = routine.instructions[position];
      if (instruction.op < Op::copy) {
        results[position] = input(frame, call, instruction.op, instruction.operands[0], scratch);
      } else {
        run_instruction(instruction, results, scratch, width);
        results[position] = {scratch, 0};
      }
      scratch += width;
    }
    double* const rows = scratch + u64{routine.blocks} * block;
    for (const auto [position, kind, index] : routine.placements) {
      double* const row = (kind == Placement::Kind::state ? call.states : rows) + u64{index} * frame.lanes;
      results[position] = kind == Placement::Kind::block ? Operand{scratch + u64{index} * block, 0} : Operand{row, ~0U};
    }
    for (const auto [first, links] : routine.passes) {
      if (links == 0) {
        run_instruction(routine.instructions[first], results, const_cast<double*>(results[first].values), frame.lanes);
        continue;
      }
      const Items<Link> chain = {routine.links + first, links};
      const u32 lane = run_chain<block_registers>(chain, results, 0, frame.lanes);
      if (lane < frame.lanes) run_chain<width / register_width>(chain, results, lane, frame.lanes);
    }
  }
};

}  // namespace lockstep
