// Pays cash if the level touches a barrier, or if it never does.
#include "engine/instruments/monitoring.hpp"

namespace lockstep {

void read_keys(Fields& fields, Touch& terms) {
  fields.required("knock", terms.knock);
  fields.optional("lower", terms.lower);
  fields.optional("upper", terms.upper);
  fields.required("monitoring", terms.monitoring);
  fields.required("expiry", terms.expiry);
  fields.optional("cash", terms.cash);
  fields.optional("paid", terms.paid);
  fields.optional("touched", terms.touched);
  fields.optional("payment", terms.payment);
  fields.optional("start", terms.start);
}

void define(const Touch& terms, TermSheet& sheet, PayoffBuilder& payoff) {
  const auto [expiry, payment] = sheet.maturity(terms.expiry, terms.payment);
  const double cash = sheet["cash"].finite(terms.cash);
  const Corridor corridor = check_corridor({terms.lower, terms.upper}, sheet);
  const bool is_one_touch = terms.knock == Touch::Knock::in;
  const bool at_hit = terms.paid == Touch::Paid::at_hit;
  if (is_one_touch && !terms.paid) sheet["paid"].fail("a one-touch must say when it pays: at_hit or at_expiry");
  if (!is_one_touch && at_hit) sheet["paid"].fail("a no-touch pays at expiry, if it is never touched");
  if (at_hit && terms.payment) sheet["payment"].fail("moves what is paid at expiry, and this trade pays at the hit");
  if (sheet.is_gone(payment)) return;
  const Watch watch = check_watch(terms, corridor, expiry, sheet);
  if (!sheet.sound()) return;

  const Variable untouched = watch_barriers(corridor, watch, terms.touched.value_or(false),
                                            {.rebate = at_hit ? std::optional(cash) : std::nullopt}, payoff);
  payoff.settle(payment, [&](Moment& end) {
    if (!at_hit) end.pay((is_one_touch ? 1 - end[untouched] : end[untouched]) * cash);
  });
}

}  // namespace lockstep
