// A call or a put on the level at expiry.
#include "engine/instruments/instruments.hpp"

namespace lockstep {

void read_keys(Fields& fields, European& terms) {
  fields.required("option", terms.option);
  fields.required("strike", terms.strike);
  fields.required("expiry", terms.expiry);
  fields.optional("payment", terms.payment);
  fields.optional("start", terms.start);
}

void define(const European& terms, TermSheet& sheet, PayoffBuilder& payoff) {
  const auto [expiry, payment] = sheet.maturity(terms.expiry, terms.payment);
  const double strike = check_strike(terms.strike, sheet);
  if (!sheet.sound() || sheet.is_gone(payment)) return;

  payoff.resembles([&, expiry = expiry] { return ControlProxy{terms.option, strike, {expiry}, true}; });
  sheet.replicate([&, expiry = expiry, payment = payment](Replication& made) {
    made.claim = {expiry, payment, [strike, side = sign(terms.option)](Expr forward, double variance) {
                    return black(forward, strike, variance, side);
                  }};
  });
  const Variable level = payoff.level_on(expiry);
  payoff.settle(payment, [&](Moment& end) { end.pay(intrinsic(terms.option, end[level], strike)); });
}

}  // namespace lockstep
