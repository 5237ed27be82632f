// Pays the level at expiry less the strike, even if that is negative.
#include "engine/instruments/instruments.hpp"

namespace lockstep {

void read_keys(Fields& fields, Forward& terms) {
  fields.required("strike", terms.strike);
  fields.required("expiry", terms.expiry);
  fields.optional("payment", terms.payment);
  fields.optional("start", terms.start);
}

void define(const Forward& terms, TermSheet& sheet, PayoffBuilder& payoff) {
  const auto [expiry, payment] = sheet.maturity(terms.expiry, terms.payment);
  const double strike = check_strike(terms.strike, sheet);
  if (!sheet.sound() || sheet.is_gone(payment)) return;

  sheet.replicate([&, expiry = expiry, payment = payment](Replication& made) {
    made.claim = {expiry, payment, [strike](Expr forward, double) { return forward - strike; }, true};
  });
  const Variable level = payoff.level_on(expiry);
  payoff.settle(payment, [&](Moment& end) { end.pay(end[level] - strike); });
}

}  // namespace lockstep
