// An option on the highest or lowest level, or on the level at expiry with that extreme as its strike.
#include "engine/instruments/monitoring.hpp"

namespace lockstep {

void read_keys(Fields& fields, Lookback& terms) {
  fields.required("option", terms.option);
  fields.required("strike", terms.strike);
  fields.required("expiry", terms.expiry);
  fields.required("monitoring", terms.monitoring);
  fields.optional("extreme", terms.extreme);
  fields.optional("payment", terms.payment);
}

namespace {

// `side` is 1 for the highest level and -1 for the lowest.
Variable watch_extreme(const Watch& watch, double side, std::optional<double> so_far, PayoffBuilder& payoff) {
  const auto further = [&](Expr a, Expr b) { return side > 0 ? max(a, b) : min(a, b); };
  const Variable extreme = payoff.variable(so_far.value_or(-side * infinity()));
  if (!watch.continuous) {
    payoff.on(watch.times, [&](Moment& now) { now[extreme] = further(now[extreme], now.level()); });
  } else if (!is_past(watch.end)) {
    payoff.on({0},
              [&](Moment& now) { now[extreme] = further(now[extreme], further(now.level(), now.level_at_spot())); });
  }
  if (!watch.continuous || !is_future(watch.end)) return extreme;

  // The extreme of each step's bridge, drawn exactly by inversion (Glasserman 2004, section 6.4).
  const Variable log_return = payoff.variable(0);
  payoff.continuously(watch.end, [&](Moment& now) {
    const Moment::Bridge bridge = now.bridge();
    const Expr half_move = (bridge.end - bridge.start) * 0.5;
    const Expr depth = -0.5 * log(normal_cdf(now.draw()));
    const auto height = [&](Expr variance) { return side * sqrt(half_move * half_move + variance * depth); };
    const Expr peak = bridge.start + half_move + height(bridge.variance_towards(height(bridge.variance)));
    now[log_return] = further(now[log_return], further(peak, bridge.after));
  });
  payoff.on({watch.end}, [&](Moment& now) { now[extreme] = further(now[extreme], now.level_at(now[log_return])); });
  return extreme;
}

}  // namespace

void define(const Lookback& terms, TermSheet& sheet, PayoffBuilder& payoff) {
  const auto [expiry, payment] = sheet.maturity(terms.expiry, terms.payment);
  const double* strike = std::get_if<double>(&terms.strike);
  if (strike != nullptr) check_strike(*strike, sheet);
  if (terms.extreme) check_level(*terms.extreme, sheet, sheet["extreme"]);
  if (is_past(payment)) return;
  const Watch watch = check_monitoring(terms.monitoring, expiry, terms.extreme.has_value(), sheet, sheet["monitoring"]);
  if (watch.continuous && is_past(expiry) && !terms.extreme) {
    sheet["extreme"].fail("is required, since the continuous monitoring has ended");
  }
  if (!sheet.sound()) return;

  const Variable extreme =
      watch_extreme(watch, strike != nullptr ? sign(terms.option) : -sign(terms.option), terms.extreme, payoff);
  payoff.resembles([&, expiry = expiry] {
    const double at = strike != nullptr ? *strike : terms.extreme.value_or(sheet.level_seen(0).value_or(0));
    return Likeness{terms.option, at, {strike != nullptr ? payoff.last_time() : expiry}};
  });
  if (strike != nullptr) {
    payoff.settle(payment, [&](Moment& end) { end.pay(intrinsic(terms.option, end[extreme], *strike)); });
  } else {
    const Variable level = payoff.level_on(expiry);
    payoff.settle(payment, [&](Moment& end) { end.pay(intrinsic(terms.option, end[level], end[extreme])); });
  }
}

}  // namespace lockstep
