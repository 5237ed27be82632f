// Legs of interest, in one currency or several. Today's curves and spots replicate them, so no path is needed.
#include "engine/instruments/legs.hpp"

namespace lockstep {

void read_keys(Fields& fields, Swap& terms) {
  fields.required("legs", terms.legs);
  fields.optional("start", terms.start);
}

Observed observed_by(const Swap& terms, const MarketData& market) {
  Observed observed = observed_by(terms.legs, market);
  observed.is_linear = true;
  return observed;
}

namespace {

std::vector<TimedValue> expected_flows(const DatedLeg& leg, const TermSheet& sheet) {
  std::vector<TimedValue> flows = exchanges_of(leg, leg.periods.front(), sheet.clock());
  for (const Period& period : leg.periods) {
    const double floating = leg.floats() ? expected_interest(leg, period, sheet) : 0;
    flows.push_back({period.end, leg.terms->notional * (floating + leg.known_rate() * period.accrual)});
  }
  return flows;
}

// Each is worth as much as itself times the forward FX rate, in the trade's currency.
void pay_flows(const std::vector<TimedValue>& flows, u32 currency, const TermSheet& sheet, PayoffBuilder& payoff) {
  const Curve& own = sheet.market().rate(currency);
  const Curve& domestic = sheet.market().rate(sheet.currency());
  const Curve discounting = sheet.discounting();
  std::vector<double> times;
  std::vector<double> amounts;
  double later = 0;
  for (const auto [time, amount] : flows) {
    times.push_back(time);
    amounts.push_back(is_past(time) ? amount : amount * exp(domestic.integral(time) - own.integral(time)));
    later += is_future(time) ? amounts.back() * discounting.discount(time) : 0;
  }
  const std::optional<Price> fx = sheet.fx_from(currency);
  payoff.on(std::vector<double>(flows.size()), [&](Moment& now) {
    const Expr spot = fx ? fx->product([&](u32 pair) { return now.current_spot(pair); }) : 1;
    now.pay(spot * now.each_of_market(amounts), times);
  });
  if (!fx) return;
  const double spot = *fx->product([&](u32 pair) { return sheet.asset(pair).spot; }).number();
  payoff.add_foreign_carry(spot * later * (own.today() - domestic.today()));
}

}  // namespace

void define(const Swap& terms, TermSheet& sheet, PayoffBuilder& payoff) {
  std::optional<double> end;
  for (const DatedLeg& leg : check_legs(terms.legs, sheet)) {
    if (!sheet.sound() || leg.periods.empty()) continue;
    pay_flows(expected_flows(leg, sheet), leg.currency, sheet, payoff);
    sheet.replicate([&](Replication& made) { replicate(leg, std::nullopt, sheet, made); });
    end = max(end.value_or(sheet.clock().origin()), leg.periods.back().end);
  }
  if (sheet.sound() && end) payoff.settle(*end, [](Moment&) {});
}

}  // namespace lockstep
