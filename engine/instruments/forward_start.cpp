// A call or a put whose strike is set later, as a multiple of the level then.
#include "engine/instruments/instruments.hpp"

namespace lockstep {

void read_keys(Fields& fields, ForwardStart& terms) {
  fields.required("option", terms.option);
  fields.required("start", terms.start);
  fields.required("expiry", terms.expiry);
  fields.optional("moneyness", terms.moneyness);
  fields.optional("payment", terms.payment);
}

void define(const ForwardStart& terms, TermSheet& sheet, PayoffBuilder& payoff) {
  const auto [expiry, payment] = sheet.maturity(terms.expiry, terms.payment);
  const double start = sheet.first_time(expiry);
  sheet["moneyness"].non_negative(terms.moneyness);
  sheet.doubt_share(sheet["moneyness"], terms.moneyness, 10);
  if (!sheet.sound() || sheet.is_gone(payment)) return;
  sheet.mark_dates("strike set", {start});

  const Variable first = payoff.level_on(start);
  payoff.mark_start();
  const Variable last = payoff.level_on(expiry);
  payoff.settle(payment,
                [&](Moment& end) { end.pay(intrinsic(terms.option, end[last], terms.moneyness * end[first])); });
}

}  // namespace lockstep
