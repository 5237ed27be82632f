// Finds what depends on the prices, and rewrites the codes.
#include "engine/program/smoothing.hpp"

#include <algorithm>

#include "engine/program/replay.hpp"

namespace lockstep {
namespace {

bool compares(Op op) { return op == Op::less || op == Op::less_equal || op == Op::equal; }

Event& event_of(Payoff& payoff, std::size_t which) {
  return which < payoff.events.size() ? payoff.events[which] : payoff.settlement;
}

// Marks each instruction that is a source or, as `passes` allows, reads a marked one, until the states settle.
template <class IsSource, class Passes>
std::vector<std::vector<bool>> spread_marks(Payoff payoff, const IsSource& is_source, const Passes& passes) {
  std::vector<bool> states(payoff.states->size());
  std::vector<std::vector<bool>> marks(payoff.events.size() + 1);
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (std::size_t which = 0; which < marks.size(); ++which) {
      marks[which].clear();
      for (const auto& [op, operands, stores, slot] : event_of(payoff, which).code->instructions) {
        bool own = op == Op::state ? static_cast<bool>(states[operands[0]]) : is_source(which, marks[which].size(), op);
        for (int k = 0; k < operand_count(op); ++k) own = own || (passes(op, k) && marks[which][operands[k]]);
        if (own && stores != Instruction::none && !states[stores]) states[stores] = has_grown = true;
        marks[which].push_back(own);
      }
    }
  }
  return marks;
}

std::optional<Site::Kind> kind_of(const Instruction& instruction, const Event& event, const std::vector<bool>& moves) {
  const auto& [op, operands, stores, slot] = instruction;
  const bool is_order = op == Op::less || op == Op::less_equal;
  if (event.continuous) {
    // Between the points of a path, a payoff is continuous already. Only the price after a jump or a dividend is not.
    const auto is_after = [&](u32 operand) { return event.code->instructions[operand].op == Op::log_return; };
    return is_order && std::any_of(operands, operands + 2, is_after) ? std::optional(Site::Kind::crossing)
                                                                     : std::nullopt;
  }
  if (compares(op) && (moves[operands[0]] || moves[operands[1]]))
    return is_order ? Site::Kind::crossing : Site::Kind::zero;
  if (op == Op::select && moves[operands[0]]) return Site::Kind::zero;
  if ((op == Op::min || op == Op::max) && moves[operands[0]] != moves[operands[1]]) return Site::Kind::kink;
  return std::nullopt;
}

Expr difference(Op op, const Operands& operands) { return op == Op::select ? operands[0] : operands[1] - operands[0]; }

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

// From 0 at -1 to 1 at 1, and level at both.
Expr ramp(Expr x) {
  const Expr t = min(max(0.5 + 0.5 * x, 0), 1);
  return t * t * (3 + -2.0 * t);
}

// One event, while it is recorded again.
class Rewriting {
 public:
  Rewriting(Event& event, Pool& pool) : event_(event), old_(event), pool_(pool) {}

  Recorder& recorder() { return recorder_; }
  Op op(std::size_t instruction) const { return old_.code->instructions[instruction].op; }

  u32 state_of(std::size_t input) const { return old_.code->instructions[input].operands[0]; }

  template <class Replace>
  std::vector<Expr> run(const Replace& replace) {
    return replay(old_, recorder_, replace);
  }

  Expr slope(const Site& site) {
    const Column column = {Column::Kind::given, pool_.keep(site.slopes)};
    const auto same = [&](const Column& other) { return other.kind == column.kind && other.values == column.values; };
    const auto index = static_cast<u32>(std::ranges::find_if(event_.columns, same) - event_.columns.begin());
    if (index == event_.columns.size()) event_.columns.push_back(column);
    return recorder_.input(Op::column, index);
  }

  // Calls take(state, its new value).
  template <class Take>
  void each_store(const std::vector<Expr>& results, const Take& take) const {
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (const u32 state = old_.code->instructions[i].stores; state != Instruction::none) take(state, results[i]);
    }
  }

  // Of a settlement, without its test for a fault.
  std::optional<Expr> value(const std::vector<Expr>& results) const {
    const Code& code = *old_.code;
    if (code.value == Instruction::none) return std::nullopt;
    return results[code.fault == Instruction::none ? code.value : code.instructions[code.value].operands[2]];
  }

  void finish(const std::vector<Expr>& results, std::optional<Expr> value) {
    each_store(results, [&](u32 state, Expr result) { recorder_.store(state, result); });
    if (value) recorder_.settle(*value, {});
    event_.code = pool_.keep(recorder_.finish());
    event_.constants = pool_.keep(recorder_.constants());
  }

 private:
  Event& event_;
  Event old_;
  Pool& pool_;
  Recorder recorder_;
};

// The other run's states follow the first's, and then comes its share of the value.
void fork(Rewriting& event, const std::vector<Site>& sites, u32 states) {
  Recorder& recorder = event.recorder();
  const auto share_at = [&](const Site& site, const Operands& operands) {
    const Expr distance = abs(difference(event.op(site.instruction), operands)) * event.slope(site);
    return 0 < distance && ramp(-distance) * (site.is_one_sided ? 2 : 1);
  };
  const Expr held = recorder.input(Op::state, 2 * states);
  Expr share = held;
  const std::vector<Expr> first = event.run([&](std::size_t i, const Operands& operands) {
    if (const Site* site = smoothed_site(sites, i)) share = max(share_at(*site, operands), share);
    return std::optional<Expr>();
  });

  // A closer comparison starts the other run again from the first.
  const Expr is_closer = held < share;
  std::vector<Expr> others;
  others.reserve(states);
  for (u32 state = 0; state < states; ++state) {
    others.push_back(select(is_closer, recorder.input(Op::state, state), recorder.input(Op::state, states + state)));
  }
  const std::vector<Expr> second = event.run([&](std::size_t i, const Operands& operands) -> std::optional<Expr> {
    if (event.op(i) == Op::state) return others[event.state_of(i)];
    const Site* site = smoothed_site(sites, i);
    if (site == nullptr) return std::nullopt;
    const Expr turns = is_closer && equal(share_at(*site, operands), share);
    if (event.op(i) == Op::select) return select(select(turns, 0, operands[0]), operands[1], operands[2]);
    const Expr truth = Expr::of(event.op(i), operands[0], operands[1]);
    return select(turns, !truth, truth);
  });
  event.each_store(second, [&](u32 state, Expr result) { others[state] = result; });
  std::optional<Expr> value = event.value(first);
  if (value) {
    const Expr gap = *event.value(second) - *value;
    value = *value + share * (finite(gap) && gap);
  } else {
    for (u32 state = 0; state < states; ++state) recorder.store(states + state, others[state]);
    recorder.store(2 * states, share);
  }
  event.finish(first, value);
}

}  // namespace

Sites find_sites(const Payoff& payoff) {
  const std::vector<std::vector<bool>> moves = spread_marks(
      payoff, [](std::size_t, std::size_t, Op op) { return op == Op::draw || (op >= Op::growth && op < Op::copy); },
      [](Op op, int k) { return !compares(op) && (op != Op::select || k > 0); });
  Sites sites(moves.size());
  for (std::size_t which = 0; which < moves.size(); ++which) {
    const Event& event = which < payoff.events.size() ? payoff.events[which] : payoff.settlement;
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
      [](Op op, int) { return !compares(op); });
  Payoff result = payoff;
  for (std::size_t which = 0; which < sites.size(); ++which) {
    const std::vector<Instruction>& instructions = event_of(result, which).code->instructions;
    Rewriting event(event_of(result, which), pool);
    const std::vector<Expr> results = event.run([&](std::size_t i, const Operands& operands) -> std::optional<Expr> {
      if (const Site* site = crossing(which, i)) return ramp(difference(event.op(i), operands) * event.slope(*site));
      if (event.op(i) != Op::select || !is_partial[which][instructions[i].operands[0]]) return std::nullopt;
      return Expr::of(Op::blend, operands[0], operands[1], operands[2]);
    });
    event.finish(results, event.value(results));
  }
  return result;
}

Payoff forked(const Payoff& payoff, const Sites& sites, Pool& pool) {
  if (!changes(payoff, sites)) return payoff;
  Payoff result = payoff;
  std::vector<double> states = *payoff.states;
  states.insert(states.end(), payoff.states->begin(), payoff.states->end());
  states.push_back(0);
  result.states = pool.keep(std::move(states));
  for (std::size_t which = 0; which < sites.size(); ++which) {
    Rewriting event(event_of(result, which), pool);
    fork(event, sites[which], static_cast<u32>(payoff.states->size()));
  }
  return result;
}

}  // namespace lockstep
