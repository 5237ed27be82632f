// Follows straight lines in the price through each code.
#include "engine/program/vanilla_form.hpp"

#include <map>

#include "engine/program/replay.hpp"

namespace lockstep {
namespace {

// slope * price + offset, or that where it is above 0.
struct PriceLine {
  double slope, offset;
  bool is_floored = false;

  bool is_number() const { return slope == 0 && !is_floored; }
};

using MaybeLine = std::optional<PriceLine>;

MaybeLine line_sum(const MaybeLine& a, const MaybeLine& b) {
  if (!a || !b || a->is_floored || b->is_floored) return std::nullopt;
  return PriceLine{a->slope + b->slope, a->offset + b->offset};
}

MaybeLine line_product(const MaybeLine& a, const MaybeLine& b) {
  if (!a || !b) return std::nullopt;
  const auto& [factor, line] = a->is_number() ? std::pair(*a, *b) : std::pair(*b, *a);
  if (!factor.is_number() || (line.is_floored && factor.offset < 0)) return std::nullopt;
  return PriceLine{factor.offset * line.slope, factor.offset * line.offset, line.is_floored};
}

MaybeLine line_maximum(const MaybeLine& a, const MaybeLine& b) {
  if (!a || !b) return std::nullopt;
  const auto& [bound, line] = a->is_number() ? std::pair(*a, *b) : std::pair(*b, *a);
  return bound.is_number() && bound.offset == 0 ? MaybeLine({line.slope, line.offset, true}) : std::nullopt;
}

// A script reads a spot only times its growth, so the growth can stand for the price.
MaybeLine line_of(const Instruction& instruction, const Event& event, const std::vector<MaybeLine>& lines) {
  const auto operand = [&](int k) { return lines[instruction.operands[k]]; };
  const auto negated = [](const MaybeLine& line) { return line_product(PriceLine{0, -1}, line); };
  switch (instruction.op) {
    case Op::literal:
    case Op::constant: return PriceLine{0, *given_number(instruction, event).number()};
    case Op::spot: return PriceLine{0, 1};
    case Op::growth: return PriceLine{1, 0};
    case Op::negate: return negated(operand(0));
    case Op::add: return line_sum(operand(0), operand(1));
    case Op::subtract: return line_sum(operand(0), negated(operand(1)));
    case Op::multiply: return line_product(operand(0), operand(1));
    case Op::fma: return line_sum(line_product(operand(0), operand(1)), operand(2));
    case Op::max: return line_maximum(operand(0), operand(1));
    case Op::divide:
      if (const MaybeLine divisor = operand(1); divisor && divisor->is_number())
        return line_product(PriceLine{0, 1 / divisor->offset}, operand(0));
      [[fallthrough]];
    default: return std::nullopt;
  }
}

// Of an event's only payment, which is either offered without a condition or made.
MaybeLine line_paid(const Event& event) {
  const Code& code = *event.code;
  if (code.payments.size() != 1) return std::nullopt;
  const Code::Payment& payment = code.payments.front();
  if (payment.is_offer() && code.instructions[payment.total].op != Op::fma) return std::nullopt;
  std::vector<MaybeLine> lines;
  lines.reserve(code.instructions.size());
  for (const Instruction& instruction : code.instructions) lines.push_back(line_of(instruction, event, lines));
  return lines[payment.amount];
}

}  // namespace

void recognise_vanilla(Payoff& payoff, const Level& level, Pool& pool) {
  if (!payoff.right || payoff.right->most || payoff.right->fault) return;
  if (payoff.assets.size() != 1 || level.parts.size() != 1 || level.kind != Level::Kind::single || !level.is_plain())
    return;
  const MaybeLine first = line_paid(payoff.events.front());
  if (!first || !(first->offset / first->slope < 0) || !is_finite(first->offset / first->slope)) return;

  const auto is_earlier = [](double a, double b) { return is_before(a, b); };
  std::map<double, double, decltype(is_earlier)> payments;  // by date
  for (const Event& event : payoff.events) {
    const MaybeLine line = line_paid(event);
    if (!line || line->slope != first->slope || line->offset != first->offset) return;
    // What is paid at the very end is the same as an offer that is taken whenever it is worth anything.
    const bool is_final = &event == &payoff.events.back() && !is_before(event.times->front(), payoff.last_time());
    if (!event.code->payments.front().is_offer() && !(is_final && line->is_floored)) return;
    for (std::size_t i = 0; i < event.times->size(); ++i) {
      const double date = (*event.times)[i];
      const double payment = time_of_payment(event.payment_times.front(), i, date);
      if (abs(payments.try_emplace(date, payment).first->second - payment) > time_tolerance) return;
    }
  }
  std::vector<double> dates;
  std::vector<double> times;
  for (const auto& [date, payment] : payments) {
    dates.push_back(date);
    times.push_back(payment);
  }
  const double slope = first->slope / *level.scale(level.parts.front(), 1.0).number();
  payoff.right->dates = pool.keep(std::move(dates));
  payoff.right->vanilla = {.option = slope > 0 ? Option::call : Option::put,
                           .strike = -first->offset / slope,
                           .size = abs(slope),
                           .payments = pool.keep(std::move(times))};
}

}  // namespace lockstep
