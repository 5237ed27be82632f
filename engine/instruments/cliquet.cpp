// Pays the sum of the returns between resets, with bounds on each return and on the sum.
#include "engine/instruments/past.hpp"

namespace lockstep {

void read_keys(Fields& fields, Cliquet& terms) {
  fields.optional("start", terms.start);
  fields.required("resets", terms.resets);
  fields.required("expiry", terms.expiry);
  fields.required("notional", terms.notional);
  fields.optional("local_floor", terms.local_floor);
  fields.optional("local_cap", terms.local_cap);
  fields.optional("global_floor", terms.global_floor);
  fields.optional("global_cap", terms.global_cap);
  fields.optional("payment", terms.payment);
}

namespace {

struct Bounds {
  std::optional<double> floor, cap;

  void check(const Place& at_floor, const Place& at_cap) const {
    if (floor) at_floor.finite(*floor);
    if (cap) at_cap.finite(*cap);
    if (floor && cap && *cap < *floor) at_cap.fail("must not be below the floor, {}", *floor);
  }

  Expr operator()(Expr x) const {
    if (floor) x = max(*floor, x);
    return cap ? min(*cap, x) : x;
  }
};

}  // namespace

void define(const Cliquet& terms, TermSheet& sheet, PayoffBuilder& payoff) {
  const auto [expiry, payment] = sheet.maturity(terms.expiry, terms.payment);
  const double start = sheet.first_time(expiry);
  const double notional = sheet["notional"].finite(terms.notional);
  const Bounds local = {terms.local_floor, terms.local_cap};
  const Bounds global = {terms.global_floor, terms.global_cap};
  local.check(sheet["local_floor"], sheet["local_cap"]);
  global.check(sheet["global_floor"], sheet["global_cap"]);
  sheet.doubt_share(sheet["local_floor"], terms.local_floor.value_or(0), 1);
  sheet.doubt_share(sheet["local_cap"], terms.local_cap.value_or(0), 1);
  sheet.doubt_share(sheet["global_floor"], terms.global_floor.value_or(0), 1);
  sheet.doubt_share(sheet["global_cap"], terms.global_cap.value_or(0), 5);
  if (sheet.is_gone(payment)) return;
  const std::vector<double> resets = sheet.period_ends(sheet["resets"], terms.resets, expiry);
  require_first_return(terms.expiry, terms.resets, sheet);
  if (!sheet.sound()) return;
  sheet.mark_dates("resets", resets);
  if (is_future(start)) sheet.mark_dates("start", {start});

  const Variable previous = payoff.level_on(start);
  payoff.mark_start();
  const Variable sum = payoff.variable(0);
  payoff.on(resets, [&](Moment& now) {
    now.require(!equal(now[previous], 0), "a return is taken from a level of 0");
    now[sum] += local(now.level() / now[previous] - 1);
    now[previous] = now.level();
  });
  payoff.settle(payment, [&](Moment& end) { end.pay(notional * global(end[sum])); });
}

}  // namespace lockstep
