// Replays the event with numbers for the spots.
#include "engine/program/folding.hpp"

#include "engine/program/rewriting.hpp"

namespace lockstep {
namespace {

bool reads_spot(Op op) { return op == Op::spot || op == Op::log_spot || op == Op::current_spot; }

bool has_fixed_result(const Code& code) {
  const auto is_fixed = [&](u32 position) {
    const Op op = code.instructions[position].op;
    return op == Op::literal || op == Op::constant || reads_spot(op);
  };
  return std::ranges::any_of(code.instructions, [&](const Instruction& instruction) {
    const int count = operand_count(instruction.op);
    return count > 0 && std::all_of(instruction.operands, instruction.operands + count, is_fixed);
  });
}

}  // namespace

void fold_spots(Event& old, std::span<const double> spots, Pool& pool) {
  if (!has_fixed_result(*old.code)) return;
  Rewriting event(old, pool);
  const auto known = [&](std::size_t i, const Operands&) -> std::optional<Expr> {
    if (!reads_spot(event.op(i))) return std::nullopt;
    return event.op(i) == Op::log_spot ? log(spots[event.which(i)]) : spots[event.which(i)];
  };
  event.finish(event.run(known), {});
}

}  // namespace lockstep
