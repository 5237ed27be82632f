// Swaps the realised variance of the level's log returns for the square of a strike.
#include "engine/instruments/instruments.hpp"

namespace lockstep {

void read_keys(Fields& fields, VarianceSwap& terms) {
  fields.optional("start", terms.start);
  fields.required("fixings", terms.fixings);
  fields.required("expiry", terms.expiry);
  fields.required("strike", terms.strike);
  fields.required("notional", terms.notional);
  fields.optional("annualisation", terms.annualisation);
  fields.optional("payment", terms.payment);
}

void define(const VarianceSwap& terms, TermSheet& sheet, PayoffBuilder& payoff) {
  const auto [expiry, payment] = sheet.maturity(terms.expiry, terms.payment);
  const double start = sheet.start(terms.start, expiry);
  const double strike = sheet["strike"].vol(terms.strike);
  const double notional = sheet["notional"].finite(terms.notional);
  const double annualisation =
      sheet["annualisation"].positive(terms.annualisation.value_or(Calendar::business_days_per_year));
  if (!terms.annualisation && !sheet.clock().has_dates()) {
    sheet["annualisation"].fail("is required without a valuation_date: the number of fixings in a year");
  }
  if (is_past(payment)) return;
  const std::vector<double> fixings = sheet.period_ends(sheet["fixings"], terms.fixings, expiry, start);
  if (!sheet.sound()) return;

  const Variable previous = payoff.variable(0);
  const Variable squares = payoff.variable(0);
  payoff.on({start}, [&](Moment& now) { now[previous] = log(now.level()); });
  payoff.mark_start();
  payoff.on(fixings, [&](Moment& now) {
    const Expr current = log(now.level());
    const Expr change = current - now[previous];
    now[squares] += change * change;
    now[previous] = current;
  });
  payoff.settle(payment, [&](Moment& end) {
    end.require(finite(end[squares]), "a return takes the log of a level at or below 0");
    end.pay(notional * (end[squares] * (annualisation / static_cast<double>(fixings.size())) - strike * strike));
  });
}

}  // namespace lockstep
