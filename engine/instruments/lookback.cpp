// An option on the highest or lowest level, or on the level at expiry with that extreme as its strike.
#include "engine/instruments/extremes.hpp"
#include "engine/instruments/monitoring.hpp"

namespace lockstep {

void read_keys(Fields& fields, Lookback& terms) {
  fields.required("option", terms.option);
  fields.required("strike", terms.strike);
  fields.required("expiry", terms.expiry);
  fields.required("monitoring", terms.monitoring);
  fields.optional("extreme", terms.extreme);
  fields.optional("payment", terms.payment);
  fields.optional("start", terms.start);
}

namespace {

Variable watch_extreme(const Watch& watch, double side, std::optional<double> so_far, PayoffBuilder& payoff) {
  const Variable extreme = payoff.variable(so_far.value_or(-side * infinity()));
  payoff.on(watch.times, [&](Moment& now) { now[extreme] = further(side, now[extreme], now.level()); });
  if (watch.continuous && !is_past(watch.end) && !is_future(watch.start)) {
    payoff.on({0}, [&](Moment& now) {
      now[extreme] = further(side, now[extreme], further(side, now.level(), now.level_at_spot()));
    });
  }
  if (!watch.continuous || !is_future(watch.end)) return extreme;

  const Variable log_return = payoff.variable(0);
  payoff.continuously(watch.end, [&](Moment& now) {
    now[log_return] = further(side, now[log_return], extreme_of_step(now, Level::underlying, side));
  });
  if (is_future(watch.start))
    payoff.on({watch.start}, [&](Moment& now) { now[log_return] = now.log_growth(Level::underlying); });
  payoff.on({watch.end},
            [&](Moment& now) { now[extreme] = further(side, now[extreme], now.level_at(now[log_return])); });
  return extreme;
}

// Fails a trade whose fixings contradict `extreme`, or show an extreme that may count.
void check_extreme(const Lookback& terms, const Watch& watch, double side, const TermSheet& sheet) {
  if (!sheet.checks_past()) return;
  // On the side that counts, and with its sign.
  const auto reach = [&](const PastLevel& level) { return side > 0 ? level.lowest : -level.highest; };
  const double today = reach(past_level(0, sheet));
  if (!terms.extreme) {
    const double* strike = std::get_if<double>(&terms.strike);
    const double certain =
        max(strike != nullptr ? side * *strike : -infinity(), watch.continuous ? today : -infinity());
    if (watch.lacks_start)
      require_start(
          terms.expiry, sheet, [&](const PastLevel& level) { return reach(level) > certain; }, "extreme");
    return;
  }
  if (watch.continuous && is_future(watch.start))
    return sheet["extreme"].fail("is given, but the watch does not begin until {}",
                                 sheet.clock().describe(watch.start));
  if (watch.past.empty()) return;
  const double given = side * *terms.extreme;
  const double rounding = 1e-4 * abs(given);  // a basket's level, or a share of `initial`, is typed to a few digits
  const PastLevel furthest = std::ranges::max(watch.past, {}, reach);
  if (reach(furthest) > given + rounding) {
    sheet["extreme"].fail("is {}, but {} lies beyond that; correct one, or leave extreme out", *terms.extreme,
                          describe_fixing(furthest.time, sheet));
  } else if (watch.has_whole_past && max(reach(furthest), today) < given - rounding) {
    sheet["extreme"].fail("is {}, but every date that was watched has a fixing, and none lies beyond {}",
                          *terms.extreme, describe_fixing(furthest.time, sheet));
  }
}

}  // namespace

void define(const Lookback& terms, TermSheet& sheet, PayoffBuilder& payoff) {
  const auto [expiry, payment] = sheet.maturity(terms.expiry, terms.payment);
  const double* strike = std::get_if<double>(&terms.strike);
  if (strike != nullptr) check_strike(*strike, sheet);
  if (terms.extreme) check_level(*terms.extreme, sheet, sheet["extreme"]);
  if (sheet.is_gone(payment)) return;
  const Watch watch = check_monitoring(terms.monitoring, expiry, terms.extreme.has_value(), sheet, sheet["monitoring"]);
  if (watch.continuous && is_past(watch.end) && !terms.extreme && watch.times.empty()) {
    sheet["extreme"].fail("is required, since the continuous monitoring has ended");
  }
  const double side = strike != nullptr ? sign(terms.option) : -sign(terms.option);
  check_extreme(terms, watch, side, sheet);
  if (!sheet.sound()) return;
  if (terms.extreme) sheet.mark_level("extreme so far", *terms.extreme);
  sheet.mark([&](Landmarks& marks) { watch.add_to(marks); });

  const Variable extreme = watch_extreme(watch, side, terms.extreme, payoff);
  payoff.resembles([&, expiry = expiry] {
    const double at = strike != nullptr ? *strike : terms.extreme.value_or(sheet.level_seen(0).value_or(0));
    return ControlProxy{terms.option, at, {strike != nullptr ? payoff.last_time() : expiry}};
  });
  if (strike != nullptr) {
    payoff.settle(payment, [&](Moment& end) { end.pay(intrinsic(terms.option, end[extreme], *strike)); });
  } else {
    const Variable level = payoff.level_on(expiry);
    payoff.settle(payment, [&](Moment& end) { end.pay(intrinsic(terms.option, end[level], end[extreme])); });
  }
}

}  // namespace lockstep
