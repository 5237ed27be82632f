// Until its period starts, a floating coupon is a bond that matures then. So most flows are one sum of bonds.
#include "engine/exposure/held_flows.hpp"

#include <numeric>

#include "engine/exposure/bond_sum.hpp"

namespace lockstep {
namespace {

Expr is_entered(const Flow& flow, Expr time) {
  return within(time, max(flow.entered_after, 0.0) + time_tolerance, flow.entered_by + time_tolerance);
}

}  // namespace

std::vector<Flow> entered_flows(std::span<const Flow> flows, double time) {
  std::vector<Flow> entered;
  std::ranges::copy_if(flows, std::back_inserter(entered), [&](const Flow& flow) {
    return is_before(flow.entered_after, time) && !is_before(flow.entered_by, time);
  });
  return entered;
}

HeldFlows::HeldFlows(std::vector<Flow> flows, std::optional<u32> entered, const BookedTrade& trade,
                     const SetContext& set, u32 first_state, TimedProgram& calls)
    : set_(set), spread_(trade.measure.funding_spread.value_or(Curve())), entered_(entered), held_(first_state) {
  std::ranges::stable_sort(flows, {}, &Flow::start);
  for (Flow& flow : flows) {
    if (!set.market.currency(flow.currency).has_random_rate) flow.growth = Flow::Growth::none;
    const double discount = set.market.rate(flow.currency).discount(flow.time) * spread_.discount(flow.time);
    HeldFlow& held = flows_.emplace_back(HeldFlow{flow, flow.amount * discount});
    currencies_.push_back(flow.currency);
    if (!set.joint.is_seen_running(flow)) continue;
    PathPoint now(set, flow.start);
    held.state = held_.take(flow.start, flow.time);
    now[*held.state] = flow.growth == Flow::Growth::compounded ? now.interest_surprise(flow.currency)
                                                               : now.log_bond_surprise(flow.currency, flow.time);
    calls.add(now);
  }
  std::ranges::stable_sort(flows_, {}, [](const HeldFlow& held) { return held.flow.time; });
  sort_distinct(currencies_);
}

// Of its value over its forward value.
Expr HeldFlows::log_surprise(const HeldFlow& held, PathPoint& now) const {
  const Flow& flow = held.flow;
  if (flow.growth == Flow::Growth::none) return now.log_bond_surprise(flow.currency, flow.time);
  if (!is_before(flow.start, now.time())) return now.log_bond_surprise(flow.currency, flow.start);
  const Expr so_far = flow.growth == Flow::Growth::compounded ? now.interest_surprise(flow.currency)
                                                              : now.log_bond_surprise(flow.currency, flow.time);
  return held.state ? so_far - now[*held.state] : so_far;
}

ValueAndDue HeldFlows::value_in(u32 currency, PathPoint& now) const {
  const double time = now.time();
  const double growth = 1 / (set_.market.rate(currency).discount(time) * spread_.discount(time));
  const auto is_paid = [&](const HeldFlow& held) { return is_before(held.flow.time, time); };
  std::vector<TimedValue> bonds;
  ValueAndDue sums;
  for (const HeldFlow& held : std::span(std::ranges::partition_point(flows_, is_paid), flows_.end())) {
    const Flow& flow = held.flow;
    if (flow.currency != currency || (entered_ && !is_before(flow.entered_after, time))) continue;
    const bool is_due = !is_before(time, flow.time);
    const bool is_running = flow.growth != Flow::Growth::none && is_before(flow.start, time);
    const bool is_in_every_swap = !entered_ || (flow.entered_after < 0 && !is_before(flow.entered_by, time));
    if (!is_due && !is_running && is_in_every_swap) {
      bonds.push_back({flow.growth == Flow::Growth::none ? flow.time : flow.start, held.present_value * growth});
      continue;
    }
    const Expr value = times(held.present_value * growth, exp(log_surprise(held, now)));
    Expr& sum = is_due ? sums.due : sums.after_payments;
    sum = plus(sum, entered_ ? is_entered(flow, now[*entered_]) && value : value);
  }
  const Expr rest = bond_sum(std::move(bonds), currency, now);
  sums.after_payments = plus(sums.after_payments, entered_ && rest.number() != 0.0 ? now[*entered_] && rest : rest);
  return sums;
}

ValueAndDue HeldFlows::value(PathPoint& now) const {
  ValueAndDue sums;
  for (const u32 currency : currencies_) {
    const auto [after_payments, due] = value_in(currency, now);
    const Expr fx = now.fx_to_set(currency);
    sums = {plus(sums.after_payments, times(after_payments, fx)), plus(sums.due, times(due, fx))};
  }
  return sums;
}

}  // namespace lockstep
