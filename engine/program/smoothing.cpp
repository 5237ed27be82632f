// Finds what depends on the prices, and rewrites the codes.
#include "engine/program/smoothing.hpp"

#include <algorithm>

#include "engine/program/rewriting.hpp"

namespace lockstep {
namespace {

std::optional<Site::Kind> kind_of(const Instruction& instruction, const Event& event, const std::vector<bool>& moves) {
  const auto& [op, operands, stores] = instruction;
  const bool is_order = op == Op::less || op == Op::less_equal;
  if (event.continuous) {
    // Between the points of a path, a payoff is continuous already. Only the price after a jump or a dividend is not.
    const auto is_after = [&](u32 operand) { return event.code->instructions[operand].op == Op::log_return; };
    return is_order && std::any_of(operands, operands + 2, is_after) ? std::optional(Site::Kind::crossing)
                                                                     : std::nullopt;
  }
  if (is_comparison(op) && (moves[operands[0]] || moves[operands[1]]))
    return is_order ? Site::Kind::crossing : Site::Kind::zero;
  if (op == Op::select && moves[operands[0]]) return Site::Kind::zero;
  if ((op == Op::min || op == Op::max) && moves[operands[0]] != moves[operands[1]]) return Site::Kind::kink;
  return std::nullopt;
}

}  // namespace

const Site* smoothed_site(const std::vector<Site>& sites, std::size_t instruction) {
  const auto found = std::ranges::lower_bound(sites, instruction, {}, &Site::instruction);
  return found != sites.end() && found->instruction == instruction && !found->slopes.empty() ? &*found : nullptr;
}

bool changes(const Payoff& payoff, const Sites& sites) {
  const auto has_any = [](const std::vector<Site>& some) {
    return std::ranges::any_of(some, [](const Site& site) { return !site.slopes.empty(); });
  };
  return sites.size() == payoff.events.size() + 1 && std::ranges::any_of(sites, has_any);
}

Sites find_sites(const Payoff& payoff) {
  const std::vector<std::vector<bool>> moves = moving_instructions(payoff);
  Sites sites(moves.size());
  for (std::size_t which = 0; which < moves.size(); ++which) {
    const Event& event = event_of(payoff, which);
    for (u32 i = 0; i < moves[which].size(); ++i) {
      if (const auto kind = kind_of(event.code->instructions[i], event, moves[which]))
        sites[which].push_back({i, *kind});
    }
  }
  return sites;
}

Payoff probed(const Payoff& payoff, const Sites& sites, Pool& pool) {
  Payoff result = payoff;
  for (std::size_t which = 0; which < sites.size(); ++which) {
    Rewriting event(event_of(result, which), pool);
    auto site = sites[which].begin();
    const std::vector<Expr> results = event.run([&](std::size_t i, const Operands& operands) {
      if (site != sites[which].end() && site->instruction == i)
        event.recorder().output(difference(event.op(site++->instruction), operands));
      return std::optional<Expr>();
    });
    event.finish(results, event.value(results));
  }
  return result;
}

Payoff blended(const Payoff& payoff, const Sites& sites, Pool& pool) {
  if (!changes(payoff, sites)) return payoff;
  const auto crossing = [&](std::size_t which, std::size_t i) {
    const Site* site = smoothed_site(sites[which], i);
    return site != nullptr && site->kind == Site::Kind::crossing && !site->is_one_sided ? site : nullptr;
  };
  const std::vector<std::vector<bool>> is_partial = spread_marks(
      payoff, [&](std::size_t which, std::size_t i, Op) { return crossing(which, i) != nullptr; },
      [](Op op, int) { return !is_comparison(op); });
  Payoff result = payoff;
  for (std::size_t which = 0; which < sites.size(); ++which) {
    const std::vector<Instruction>& instructions = event_of(result, which).code->instructions;
    Rewriting event(event_of(result, which), pool);
    const std::vector<Expr> results = event.run([&](std::size_t i, const Operands& operands) -> std::optional<Expr> {
      if (const Site* site = crossing(which, i))
        return ramp(difference(event.op(i), operands) * event.new_column(site->slopes));
      if (event.op(i) != Op::select || !is_partial[which][instructions[i].operands[0]]) return std::nullopt;
      return Expr::of(Op::blend, operands[0], operands[1], operands[2]);
    });
    event.finish(results, event.value(results));
  }
  return result;
}

}  // namespace lockstep
