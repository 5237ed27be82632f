// Calls or puts on each period's floating rate, which is set at its start and paid at its end.
#include "engine/instruments/legs.hpp"
#include "engine/market/day_count.hpp"

namespace lockstep {

template <Option side>
void read_keys(Fields& fields, CapOrFloor<side>& terms) {
  fields.required("notional", terms.notional);
  fields.required("strike", terms.strike);
  fields.required("periods", terms.periods);
  fields.optional("day_count", terms.day_count);
  fields.optional("start", terms.start);
}

template <Option side>
void define(const CapOrFloor<side>& terms, TermSheet& sheet, PayoffBuilder& payoff) {
  const double notional = sheet["notional"].finite(terms.notional);
  const double strike = check_coupon(terms.strike, sheet, sheet["strike"]);
  const u32 currency = sheet.currency();
  const std::vector<Period> periods =
      check_periods(terms.periods, terms.day_count, currency, true, sheet, sheet.place());
  if (!sheet.sound() || periods.empty()) return;

  std::vector<double> starts;
  std::vector<double> ends;
  std::vector<double> forwards;  // of the bonds that mature at those ends
  std::vector<double> strikes;   // as what 1 grows to
  for (const Period& period : periods) {
    if (const std::optional<double> fixed = fixed_interest(period, currency, sheet, sheet.place())) {
      payoff.on({0}, [&](Moment& now) {
        now.pay(notional * max(sign(side) * (*fixed - strike * period.accrual), 0.0), {period.end});
      });
      continue;
    }
    starts.push_back(period.start);
    ends.push_back(period.end);
    forwards.push_back(sheet.market().rate(currency).discount(period.start, period.end));
    strikes.push_back(1 + strike * period.accrual);
  }
  if (!sheet.sound()) return;
  sheet.mark_dates("fixings", starts);
  if (!starts.empty() && is_future(starts.back())) doubt_known_rate(currency, sheet, sheet["strike"]);
  sheet.replicate([&](Replication& made) {
    if (std::ranges::any_of(strikes, [](double growth) { return growth <= 0; })) return;
    for (std::size_t i = 0; i < starts.size(); ++i)
      made.caplets.push_back({starts[i], ends[i], strikes[i], notional, sign(side)});
  });
  payoff.on(starts, [&](Moment& now) {
    const Expr bond = now.bond(forwards, ends, sheet.short_rate(currency));
    const Expr excess = 1 / bond - now.each(strikes);
    now.pay(notional * max(side == Option::call ? excess : -excess, 0), ends);
  });
  payoff.settle(periods.back().end, [](Moment&) {});
}

template void read_keys(Fields&, Cap&);
template void read_keys(Fields&, Floor&);
template void define(const Cap&, TermSheet&, PayoffBuilder&);
template void define(const Floor&, TermSheet&, PayoffBuilder&);

}  // namespace lockstep
