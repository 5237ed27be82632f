// Works the code out again, and then takes its instructions from the last to the first. An adjoint of 0 masks a
// partial derivative instead of multiplying it, since a branch that was not taken may have none.
#include "engine/program/reverse.hpp"

#include <map>
#include <set>

#include "engine/program/replay.hpp"

namespace lockstep {
namespace {

bool is_from_market(const Column& column) {
  return column.kind == Column::Kind::market || column.kind == Column::Kind::discount ||
         column.kind == Column::Kind::interest || column.kind == Column::Kind::bond_exposure;
}

// Whether each instruction has a derivative by anything in the market.
std::vector<bool> activity(const Event& event) {
  std::vector<bool> active;
  for (const auto& [op, operands, stores] : event.code->instructions) {
    bool own = op == Op::state || (op >= Op::spot && op < Op::copy) ||
               (op == Op::column && is_from_market(event.columns[operands[0]]));
    for (int k = op == Op::select ? 1 : 0; k < operand_count(op); ++k) own = own || active[operands[k]];
    active.push_back(own && !is_comparison(op) && op != Op::within && op != Op::round);
  }
  return active;
}

// Each instruction that `roots` need, after its operands. The code's own order follows the one in which the host's
// compiler evaluates arguments, and must not reach the order of a sum.
std::vector<u32> depth_first(const std::vector<Instruction>& instructions, const std::vector<u32>& roots) {
  std::vector<u32> order;
  std::vector<int> visits(instructions.size());
  for (std::vector<u32> stack = roots; !stack.empty();) {
    const u32 i = stack.back();
    const int next = visits[i]++;
    if (next < operand_count(instructions[i].op)) {
      stack.push_back(instructions[i].operands[next]);
      continue;
    }
    if (next == operand_count(instructions[i].op)) order.push_back(i);
    stack.pop_back();
  }
  return order;
}

// By state. Whether a store takes a copy depends on the code's order too, so copies are passed over.
std::map<u32, u32> stored_values(const std::vector<Instruction>& instructions) {
  std::map<u32, u32> values;
  for (u32 i = 0; i < instructions.size(); ++i) {
    const auto& [op, operands, stores] = instructions[i];
    if (stores != Instruction::none) values[stores] = op == Op::copy ? operands[0] : i;
  }
  return values;
}

// Adds to `sum`, if there is one, what the adjoint `bar` of the result gives operand k.
Expr passed_on(Op op, int k, const Operands& operands, Expr result, Expr bar, std::optional<Expr> sum) {
  const auto [a, b, c] = operands;
  const auto plus = [&](Expr part) { return sum ? *sum + part : part; };
  const auto times = [&](Expr partial) { return Expr::of(Op::chain, bar, partial, sum.value_or(0)); };
  const auto routed = [&](Expr condition, bool to_this) {
    return plus(to_this ? select(condition, bar, 0) : select(condition, 0, bar));
  };
  switch (op) {
    case Op::negate: return plus(-bar);
    case Op::abs: return plus(select(a < 0, -bar, bar));
    case Op::sqrt: return times(result && 0.5 / result);
    case Op::exp: return times(result);
    case Op::log: return times(1 / a);
    case Op::normal_cdf: return times(normal_density_at_0 * exp(-0.5 * a * a));
    case Op::subtract: return k == 0 ? plus(bar) : (sum ? *sum - bar : -bar);
    case Op::multiply: return times(k == 0 ? b : a);
    case Op::divide: return times(k == 0 ? 1 / b : -result / b);
    case Op::min: return routed(a < b, k == 0);
    case Op::max: return routed(b < a, k == 0);
    case Op::fma: return k == 2 ? plus(bar) : times(k == 0 ? b : a);
    case Op::select: return routed(a, k == 1);
    case Op::blend:
      return times(k == 0 ? finite(b - c) && b - c
                          : select(finite(b - c), k == 1 ? a : 1 - a, k == 1 ? a >= 0.5 : a < 0.5));
    case Op::barrier_survival: {
      const Expr inverse = 1 / c;
      const Expr slope = Expr::of(Op::chain, result && 1 - result, 2 * inverse * bar, 0);
      return Expr::of(Op::chain, slope, k == 2 ? -(a * b * inverse) : (k == 0 ? b : a), sum.value_or(0));
    }
    case Op::corridor_survival: {
      // A difference of the series is as good as its derivative, and needs no second formula.
      const Expr step = k == 2 ? 1e-5 * c + 1e-300 : 1e-5 * sqrt(c) + 1e-12;
      const auto at = [&](double side) {
        Operands moved = operands;
        moved.at(k) += side * step;
        return corridor_survival(moved[0], moved[1], max(moved[2], 0));
      };
      return times(result && (at(1) - at(-1)) / (2 * step));
    }
    default: return plus(bar);
  }
}

}  // namespace

Reversed reversed(const Event& event, u32 states, const ReverseLayout& layout, Pool& pool) {
  const std::vector<Instruction>& instructions = event.code->instructions;
  Recorder recorder;
  const std::vector<Expr> results =
      replay(event, recorder, [](std::size_t, const Operands&) { return std::optional<Expr>(); });
  const std::vector<bool> active = activity(event);
  std::vector<std::optional<Expr>> bars(instructions.size());
  std::map<u32, std::optional<Expr>> registers;  // that it changes; none stands for 0
  const auto add = [](std::optional<Expr>& sum, Expr part) { sum = sum ? *sum + part : part; };
  const auto held = [&](u32 index) { return recorder.input(Op::state, index); };
  std::vector<u32> roots;
  if (event.code->value != Instruction::none) bars[roots.emplace_back(event.code->value)] = held(layout.seed);
  for (const auto& [state, value] : stored_values(instructions)) {
    add(bars[roots.emplace_back(value)], held(layout.first_state_adjoint + state));
    registers[layout.first_state_adjoint + state] = std::nullopt;
  }

  Reversed result = {};
  std::vector<u32> column_registers(event.columns.size());
  for (u32 i = 0; i < event.columns.size(); ++i) {
    if (!is_from_market(event.columns[i])) continue;
    registers[column_registers[i] = layout.first_column + static_cast<u32>(result.columns.size())] = std::nullopt;
    result.columns.push_back(i);
  }
  // An input's adjoint goes straight to its register.
  const auto register_of = [&](u32 index) -> std::optional<Expr>& {
    return registers.try_emplace(index, held(index)).first->second;
  };
  const auto sum_of = [&](u32 i) -> std::optional<Expr>& {
    const auto& [op, operands, stores] = instructions[i];
    if (operand_count(op) > 0 || op == Op::growth) return bars[i];
    if (op == Op::state) return register_of(layout.first_state_adjoint + operands[0]);
    return register_of(op == Op::column ? column_registers[operands[0]] : layout.of_input(op, operands[0]));
  };
  for (std::vector<u32> order = depth_first(instructions, roots); !order.empty(); order.pop_back()) {
    const u32 i = order.back();
    const auto& [op, operands, stores] = instructions[i];
    if (!bars[i] || !active[i]) continue;
    if (op == Op::growth) {
      std::optional<Expr>& sum = register_of(layout.of_input(Op::log_return, operands[0]));
      sum = Expr::of(Op::chain, *bars[i], results[i], sum.value_or(0));
    } else if (operand_count(op) == 0) {
      add(sum_of(i), *bars[i]);
    }
    for (int k = op == Op::select ? 1 : 0; k < operand_count(op); ++k) {
      if (!active[operands[k]]) continue;
      std::optional<Expr>& sum = sum_of(operands[k]);
      sum = passed_on(op, k, operands_of(instructions[i], results), results[i], *bars[i], sum);
    }
  }
  for (const auto& [index, value] : registers) recorder.store(index, value.value_or(0));
  result.code = pool.keep(recorder.finish());
  result.constants = pool.keep(recorder.constants());
  std::set<u32> read;
  for (const Instruction& instruction : result.code->instructions) {
    if (instruction.op == Op::state && instruction.operands[0] < states) read.insert(instruction.operands[0]);
  }
  result.states_read.assign(read.begin(), read.end());
  return result;
}

}  // namespace lockstep
