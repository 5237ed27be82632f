// Finds the products of spots, growths and positive numbers, and records them again as sums.
#include "engine/program/log_comparisons.hpp"

#include "engine/program/rewriting.hpp"

namespace lockstep {
namespace {

// What an instruction is, where its log comes without taking one on the path.
enum class Form {
  other,
  factor,  // made of spots and positive constants
  level,   // a column of positive numbers that is only compared
  price,   // a factor times a growth, or the least or the greatest of such
};

bool is_positive(double number) { return number > 0; }

Form form_of(const Instruction& instruction, const Event& event, const std::vector<Form>& forms) {
  const auto& [op, operands, stores] = instruction;
  const auto are = [&, &at = operands](Form a, Form b) { return forms[at[0]] == a && forms[at[1]] == b; };
  switch (op) {
    case Op::literal: return literal_value(operands[0]) > 0 ? Form::factor : Form::other;
    case Op::constant: {
      const double number = (*event.constants)[operands[0]];
      return number > 0 && is_finite(number) ? Form::factor : Form::other;
    }
    case Op::column: {
      const Column& column = event.columns[operands[0]];
      return column.kind == Column::Kind::given && std::ranges::all_of(*column.values, is_positive) ? Form::level
                                                                                                    : Form::other;
    }
    case Op::spot: return Form::factor;
    case Op::growth: return Form::price;
    case Op::multiply:
      if (are(Form::factor, Form::price)) return Form::price;
      [[fallthrough]];
    case Op::divide:
      if (are(Form::price, Form::factor)) return Form::price;
      return are(Form::factor, Form::factor) ? Form::factor : Form::other;
    case Op::min:
    case Op::max: return are(Form::price, Form::price) ? Form::price : Form::other;
    default: return Form::other;
  }
}

// An inequality of a price and a level, or a script's test that a price is a number.
bool compares_price(const Instruction& instruction, const std::vector<Form>& forms) {
  if (!is_comparison(instruction.op)) return false;
  const Form a = forms[instruction.operands[0]];
  const Form b = forms[instruction.operands[1]];
  if (instruction.op == Op::equal) return a == Form::price && instruction.operands[0] == instruction.operands[1];
  return a != Form::other && b != Form::other && (a == Form::price) != (b == Form::price);
}

// Empty unless the event has prices, and does nothing with them but compare them.
std::vector<Form> forms_if_only_compared(const Event& event) {
  const Code& code = *event.code;
  std::vector<Form> forms;
  forms.reserve(code.instructions.size());
  for (const Instruction& instruction : code.instructions) forms.push_back(form_of(instruction, event, forms));
  for (const Instruction& instruction : code.instructions) {
    for (int k = 0; k < operand_count(instruction.op) && !compares_price(instruction, forms); ++k) {
      if (Form& used = forms[instruction.operands[k]]; used == Form::level) used = Form::other;
    }
  }
  bool compares = false;
  for (std::size_t i = 0; i < forms.size(); ++i) {
    const Instruction& instruction = code.instructions[i];
    const bool is_comparing = compares_price(instruction, forms);
    for (int k = 0; k < operand_count(instruction.op); ++k) {
      if (forms[instruction.operands[k]] == Form::price && forms[i] != Form::price && !is_comparing) return {};
    }
    if (forms[i] == Form::price && instruction.stores != Instruction::none) return {};
    compares = compares || is_comparing;
  }
  const auto pays_price = [&](const Code::Payment& payment) { return forms[payment.amount] >= Form::level; };
  return compares && std::ranges::none_of(code.payments, pays_price) ? forms : std::vector<Form>();
}

}  // namespace

void compare_logs(Event& old, Pool& pool) {
  const std::vector<Form> forms = forms_if_only_compared(old);
  if (forms.empty()) return;
  Rewriting event(old, pool);
  const Series constants = old.constants;
  std::vector<Expr> logs;
  const auto log_of = [&](const Instruction& instruction) -> Expr {
    const auto [a, b, c] = instruction.operands;
    switch (instruction.op) {
      case Op::literal: return log(literal_value(a));
      case Op::constant: return log((*constants)[a]);
      case Op::column: {
        std::vector<double> levels = *old.columns[a].values;
        for (double& level : levels) level = log(level);
        old.columns[a].values = pool.keep(std::move(levels));
        return event.recorder().input(Op::column, a);
      }
      case Op::spot: return event.recorder().input(Op::log_spot, a);
      case Op::growth: return event.recorder().input(Op::log_return, a);
      case Op::multiply: return logs[a] + logs[b];
      case Op::divide: return logs[a] - logs[b];
      default: return Expr::of(instruction.op, logs[a], logs[b]);
    }
  };
  const std::vector<Expr> results = event.run([&](std::size_t i, const Operands&) -> std::optional<Expr> {
    const Instruction& instruction = event.code().instructions[i];
    logs.push_back(forms[i] == Form::other ? Expr(0) : log_of(instruction));
    if (!compares_price(instruction, forms)) return std::nullopt;
    return Expr::of(instruction.op, logs[instruction.operands[0]], logs[instruction.operands[1]]);
  });
  event.keep_payments(results);
  event.finish(results, {});
}

}  // namespace lockstep
