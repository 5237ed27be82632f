// A trade that is certain, or that its rule ends today, is only flows.
#include "engine/exposure/trade_valuer.hpp"

#include "engine/exposure/cap_formula.hpp"
#include "models/common/merge_times.hpp"

namespace lockstep {
namespace {

std::vector<TimedValue> known_payments(const Payoff& payoff, const Rule* rule) {
  std::vector<TimedValue> payments = payoff.owed;
  if (rule == nullptr || !rule->exercises_today) return payments;
  const ExerciseRight& right = *payoff.right;
  const Offer& taken = right.today[offer_worth(right.today, exercised_value(right, *rule)).value()];
  payments.resize(taken.payments_before);
  payments.push_back(taken.payment);
  return payments;
}

std::vector<Flow> flows_of(const BookedTrade& trade, const Rule* rule, bool is_walked) {
  const Replication& replication = *trade.replication;
  const bool is_entered = replication.legs == Replication::Legs::entered;
  if (replication.legs == Replication::Legs::held || (is_entered && is_walked)) return replication.flows;
  std::vector<Flow> flows;
  for (const auto [time, amount] : known_payments(trade.payoff, rule)) {
    if (amount == 0) continue;
    if (is_entered) return entered_flows(replication.flows, time);
    flows.push_back({trade.measure.currency, time, amount});
  }
  return flows;
}

}  // namespace

TradeValuer::TradeValuer(const BookedTrade& trade, const Rule* rule, const SetContext& set, const Pilot* pilot)
    : trade_(trade), set_(set) {
  if (trade.payoff.status == Payoff::Status::expired) return;
  if (trade.payoff.status == Payoff::Status::simulated && (rule == nullptr || !rule->exercises_today)) {
    walk_.emplace(trade, rule, set, walk_calls_);
    if (is_regressed(trade, set.market)) {
      regression_.emplace(trade, *walk_, walk_calls_, set, *pilot);
    } else if (has_terminal_formula(trade, set.market)) {
      formula_.emplace(trade, set);
    }
  }
  flows_ = flows_of(trade, rule, walk_.has_value());
}

// In the trade's currency.
ValueAndDue TradeValuer::fixed_value(PathPoint& now) const {
  ValueAndDue sums;
  for (const auto [from, payment, state] : walk_->waiting()) {
    if (is_before(now.time(), from)) break;
    if (is_before(now.time(), payment)) {
      const Expr bond = times(walk_->discounting().discount(now.time(), payment),
                              exp(now.log_bond_surprise(trade_.measure.currency, payment)));
      sums.after_payments = plus(sums.after_payments, now[state] * bond);
    } else if (!is_before(payment, now.time())) {
      sums.due = plus(sums.due, now[state]);
    }
  }
  return sums;
}

RegressedValue::Fitted TradeValuer::value_to_fix(std::size_t valuation, PathPoint& now) const {
  if (regression_) return regression_->at(valuation, now);
  return {formula_ ? formula_->value(valuation, now) : caplets_value(trade_, now), 0};
}

PanelProgram TradeValuer::program(bool posts_residuals) const {
  const bool is_entered_on_path = walk_ && trade_.replication->legs == Replication::Legs::entered;
  TimedProgram calls = walk_calls_;
  const HeldFlows flows(flows_, is_entered_on_path ? std::optional(walk_->entered()) : std::nullopt, trade_, set_,
                        walk_ ? walk_->state_count() : 0, calls);
  PanelProgram program = calls.without_calls();
  posts_residuals = posts_residuals && regression_;
  if (posts_residuals) regression_->add_first_walk(program);

  const std::vector<double>& valuations = set_.joint.valuations;
  const double end = max(flows.last_payment(), walk_ ? trade_.payoff.last_payment() : 0);
  const double scale = trade_.quantity / set_.unit;
  calls.interleave(program, std::span(valuations).first(count_until(valuations, end)), [&](std::size_t valuation) {
    PathPoint now(set_, valuations[valuation]);
    ValueAndDue own = walk_ ? fixed_value(now) : ValueAndDue();
    Expr residual = 0;
    if (walk_ && is_before(now.time(), trade_.payoff.last_time())) {
      const RegressedValue::Fitted to_fix = value_to_fix(valuation, now);
      own.after_payments = plus(own.after_payments, to_fix.value);
      if (posts_residuals) residual = to_fix.residual;
    }
    const bool holds_flows = !is_entered_on_path || !is_before(now.time(), walk_->first_entry());
    const ValueAndDue held = holds_flows ? flows.value(now) : ValueAndDue();
    const Expr fx = walk_ ? now.fx_to_set(trade_.measure.currency) : 0;
    const auto post = [&](SetContext::Account account, Expr in_own_currency, Expr in_sets) {
      now.post(set_.row_of(valuation, account), times(scale, plus(times(in_own_currency, fx), in_sets)));
    };
    post(SetContext::after_payments, own.after_payments, held.after_payments);
    post(SetContext::due, own.due, held.due);
    post(SetContext::residual, residual, 0);
    now.add_to(program);
  });
  return program;
}

PanelProgram TradeValuer::refit_program() const {
  PanelProgram program = walk_calls_.without_calls();
  const std::span<const double> valuations = std::span(set_.joint.valuations).first(regression_->valuation_count());
  walk_calls_.interleave(program, valuations, [&](std::size_t valuation) {
    PathPoint now(set_, valuations[valuation]);
    const Expr scale = times(trade_.quantity / set_.unit, now.fx_to_set(trade_.measure.currency));
    for (u32 account = SetContext::first_refit; const Expr& move : regression_->refit_moves(valuation, now))
      now.post(set_.row_of(valuation, account++), times(scale, move));
    now.add_to(program);
  });
  return program;
}

}  // namespace lockstep
