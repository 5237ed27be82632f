// Reads legs, lays out their periods, and compounds overnight fixings.
#include "engine/instruments/legs.hpp"

#include "engine/market/day_count.hpp"

namespace lockstep {

void read_keys(Fields& fields, Leg& leg) {
  fields.required("notional", leg.notional);
  if (const Value* rate = fields.find_required("rate")) {
    if (rate->is_keyword("floating")) {
      leg.rate = Floating();
    } else if (rate->is_keyword("overnight")) {
      leg.rate = Overnight();
    } else if (rate->kind() == Value::Kind::text &&
               rate->text().find_first_of("0123456789") == std::string_view::npos) {
      rate->fail(fmt::format("expected a number, floating or overnight, not {}", in_quotes(rate->text())));
    } else {
      read(*rate, leg.rate.emplace<double>());
    }
  }
  fields.required("periods", leg.periods);
  fields.optional("currency", leg.currency);
  fields.optional("spread", leg.spread);
  fields.optional("day_count", leg.day_count);
  const Value* exchange = fields.find("exchange");
  if (exchange == nullptr) return;
  bool is_exchanged = false;
  if (!exchange->is_keyword("end")) read(*exchange, is_exchanged);
  leg.exchange = exchange->is_keyword("end") ? Leg::Exchange::end
                                             : (is_exchanged ? Leg::Exchange::start_and_end : Leg::Exchange::none);
}

namespace {

void ask_for_fixing(double time, const CurrencyData& currency, const Place& place) {
  place["periods"].fail("needs the rate's fixing at {}; add it to {}.rate_fixings", currency.clock.describe(time),
                        currency.place);
}

// A day's fixing runs to the next business day or, without dates, to the next fixing.
std::optional<TimedValue> overnight_fixing(double time, const CurrencyData& currency, const Place& place) {
  const std::optional<Calendar>& calendar = currency.clock.calendar();
  if (is_future(time) || (!calendar && !is_past(time))) return std::nullopt;
  const double fixed = calendar ? calendar->time(calendar->preceding(calendar->nearest_day(time))) : time;
  const std::optional<double> rate = currency.fixing(fixed);
  if (!rate && is_past(fixed) && currency.clock.is_gone(time)) ask_for_fixing(fixed, currency, place);
  if (!rate) return std::nullopt;
  if (calendar) return TimedValue{currency.clock.after_business_days(fixed, 1), *rate};
  const auto next =
      std::ranges::partition_point(currency.fixings, [&](TimedValue f) { return !is_before(time, f.time); });
  return TimedValue{
      next != currency.fixings.end() ? next->time : (currency.clock.is_gone(time) ? currency.clock.origin() : 0),
      *rate};
}

}  // namespace

std::vector<Period> check_periods(const Schedule& periods, DayCount day_count, u32 currency, bool floats,
                                  TermSheet& sheet, const Place& place) {
  const CurrencyData& data = sheet.market().currency(currency);
  const std::optional<Time> own = own_start(periods);
  double start = own ? data.clock.years(*own, place["periods"]["start"]) : sheet.start_or_origin();
  const std::vector<double> ends = sheet.leg_times(place["periods"], periods, currency);
  if (!ends.empty() && !is_before(start, ends.front())) {
    place["periods"].fail("lists the ends of the periods, and {} is not after the start, {}; give that under start",
                          data.clock.describe(ends.front()), data.clock.describe(start));
  }
  const bool has_past_fixing = !data.fixings.empty() && is_past(data.fixings.front().time);
  if (floats && has_past_fixing && data.clock.elapsed() == 0 && !own && !sheet.start() && is_date(own_end(periods)))
    sheet["start"].fail("is required, since {}.rate_fixings would change the value of a trade that was running already",
                        data.place);
  sheet.doubt_years(place["periods"], own_end(periods));
  std::vector<Period> left;
  for (const double end : ends) {
    if (!sheet.is_gone(end)) left.push_back({start, end, year_fraction(day_count, start, end, data.clock)});
    start = end;
  }
  return left;
}

std::optional<double> fixed_interest(const Period& period, u32 currency, const TermSheet& sheet, const Place& place) {
  const CurrencyData& data = sheet.market().currency(currency);
  const std::optional<double> rate = data.fixing(period.start);
  if (rate) return *rate * period.accrual;
  if (sheet.market().should_have_fixing(period.start)) {
    sheet.warn(place, fmt::format("has no rate fixing at {}, so the job's own forward rate stands in for it",
                                  data.clock.describe(period.start)));
  }
  if (data.clock.is_on_the_way(period.start))
    return 1 / sheet.market().forward_bond(currency, period.start, period.end) - 1;
  if (is_past(period.start)) ask_for_fixing(period.start, data, place);
  return std::nullopt;
}

double check_coupon(double rate, const TermSheet& sheet, const Place& place) {
  sheet.doubt_share(place, rate, doubtful_rate);
  return place.rate(rate);
}

void doubt_known_rate(u32 currency, const TermSheet& sheet, const Place& place) {
  const CurrencyData& data = sheet.market().currency(currency);
  if (data.has_random_rate) return;
  sheet.warn(
      place,
      fmt::format(
          "is judged on today's curve, since there is no vol in {}.rate_model: the option has only its intrinsic value",
          data.place));
}

std::vector<DatedLeg> check_legs(const std::vector<Leg>& legs, TermSheet& sheet) {
  if (legs.empty() || legs.size() > limits::legs) sheet["legs"].fail("needs from 1 to {} legs", limits::legs);
  std::vector<DatedLeg> dated;
  for (std::size_t i = 0; i < std::min(legs.size(), limits::legs); ++i) {
    const Leg& leg = legs[i];
    const Place place = sheet["legs"][i];
    place["notional"].finite(leg.notional);
    if (const auto* fixed = std::get_if<double>(&leg.rate)) check_coupon(*fixed, sheet, place["rate"]);
    check_coupon(leg.spread, sheet, place["spread"]);
    const u32 currency =
        leg.currency ? sheet.market().currencies->find(*leg.currency, place["currency"]).value_or(0) : sheet.currency();
    DatedLeg& added = dated.emplace_back(DatedLeg{&leg, currency, {}, place});
    added.periods = check_periods(leg.periods, leg.day_count, currency, added.floats(), sheet, place);
  }
  return dated;
}

double expected_interest(const DatedLeg& leg, const Period& period, const TermSheet& sheet) {
  const CurrencyData& currency = sheet.market().currency(leg.currency);
  double growth = 1;
  double time = period.start;
  if (std::holds_alternative<Floating>(leg.terms->rate)) {
    if (const std::optional<double> fixed = fixed_interest(period, leg.currency, sheet, leg.place)) return *fixed;
  } else {
    for (std::optional<TimedValue> fixing;
         is_before(time, period.end) && (fixing = overnight_fixing(time, currency, leg.place));) {
      const double until = min(fixing->time, period.end);
      growth *=
          1 + fixing->value * year_fraction(leg.terms->day_count, std::exchange(time, until), until, currency.clock);
    }
  }
  if (currency.clock.is_on_the_way(time) && is_before(time, period.end)) {
    const double until = min(period.end, 0.0);
    growth /= sheet.market().forward_bond(leg.currency, std::exchange(time, until), until);
  }
  return growth / sheet.market().rate(leg.currency).discount(time, period.end) - 1;
}

std::vector<TimedValue> exchanges_of(const DatedLeg& leg, const Period& first, const Clock& clock) {
  std::vector<TimedValue> flows;
  if (leg.terms->exchange == Leg::Exchange::start_and_end && !clock.is_gone(first.start))
    flows.push_back({first.start, -leg.terms->notional});
  if (leg.terms->exchange != Leg::Exchange::none) flows.push_back({leg.periods.back().end, leg.terms->notional});
  return flows;
}

void replicate(const DatedLeg& leg, std::optional<double> first_exercise, const TermSheet& sheet, Replication& made) {
  made.legs = first_exercise ? Replication::Legs::entered : Replication::Legs::held;
  const double notional = leg.terms->notional;
  const bool compounds = std::holds_alternative<Overnight>(leg.terms->rate);
  double start_before = -infinity();
  for (const Period& period : leg.periods) {
    if (first_exercise && is_before(period.start, *first_exercise)) continue;
    Flow flow = {leg.currency, period.end, notional * leg.known_rate() * period.accrual};
    if (first_exercise) flow.entered_by = period.start;
    if (leg.floats()) {
      Flow grown = flow;
      grown.amount = notional * (1 + expected_interest(leg, period, sheet));
      grown.start = max(period.start, 0.0);
      if (compounds || is_future(period.start))
        grown.growth = compounds ? Flow::Growth::compounded : Flow::Growth::set_at_start;
      made.flows.push_back(grown);
      flow.amount -= notional;
    }
    made.flows.push_back(flow);
    if (first_exercise || &period == &leg.periods.front()) {
      for (const auto [time, amount] : exchanges_of(leg, period, sheet.clock()))
        made.flows.push_back({leg.currency, time, amount, Flow::Growth::none, 0, start_before, flow.entered_by});
    }
    start_before = period.start;
  }
}

Observed observed_by(const std::vector<Leg>& legs, const MarketData& market) {
  Observed observed = {.underlying = false};
  for (const Leg& leg : std::span(legs).first(std::min(legs.size(), limits::legs)))
    observed.legs.push_back(leg.currency ? market.currencies->find(*leg.currency) : std::nullopt);
  return observed;
}

}  // namespace lockstep
