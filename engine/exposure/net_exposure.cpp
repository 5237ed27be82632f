// Without collateral, a fit gives only the sign of the set's value, and the flows on the path give its size. An error
// in the fit then moves EE only in the second order.
#include "engine/exposure/net_exposure.hpp"

namespace lockstep {

u32 NetExposure::row_of(double time, u32 account) const {
  const std::vector<double>& valuations = set.joint.valuations;
  const auto at = std::ranges::partition_point(valuations, [&](double other) { return is_before(other, time); });
  return set.row_of(at - valuations.begin(), account);
}

Expr NetExposure::discount(PathPoint& now) const {
  return times(set.market.rate(set.currency()).discount(now.time()), exp(-now.interest_surprise(set.currency())));
}

NetExposure::Uncovered NetExposure::uncovered(PathPoint& now, PaymentsOnDate payments, std::optional<u32> refit) const {
  const auto value_at = [&](double time) {
    Expr value = now.row(row_of(time, SetContext::after_payments));
    if (payments == PaymentsOnDate::count) value += now.row(row_of(time, SetContext::due));
    return refit ? value + now.row(row_of(time, SetContext::first_refit + *refit)) : value;
  };
  const Expr value = value_at(now.time());
  if (!booked.margin) return {value, 0};
  const auto [threshold, own_threshold, period] = *booked.margin;
  const Expr called_on = value_at(now.time() - period);
  const Expr unsecured = min(max(called_on, -own_threshold / set.unit), threshold / set.unit);
  return {value - called_on + unsecured, called_on && 1 - unsecured / called_on};
}

// Products, where a select would hide a value that is not a number.
std::array<Expr, exposure_means> NetExposure::for_means(PathPoint& now, std::optional<u32> refit) const {
  const Expr residual = now.row(row_of(now.time(), SetContext::residual));
  struct Sides {
    Expr owed, owing;
  };
  const auto sides = [&](PaymentsOnDate payments) {
    const Expr amount = uncovered(now, payments, refit).amount;
    return Sides{(amount > 0) * (amount + residual), (amount < 0) * -(amount + residual)};
  };
  const Sides before = sides(PaymentsOnDate::count);
  const Sides after = sides(PaymentsOnDate::gone);
  const Sides& profiled = shown == PaymentsOnDate::count ? before : after;
  const Expr factor = discount(now);
  return {profiled.owed,       profiled.owing,        factor * before.owed,
          factor * after.owed, factor * before.owing, factor * after.owing};
}

}  // namespace lockstep
