// The right to enter the rest of a swap, on one date or on any of several. On a path, that is a sum of zero bonds.
#include "engine/instruments/legs.hpp"

namespace lockstep {

template <>
constexpr auto keywords<Swaption::Settlement> = std::array{"physical", "cash"};

void read_keys(Fields& fields, Swaption& terms) {
  fields.required("legs", terms.legs);
  if (const Value* exercise = fields.find_required("exercise")) read_times(*exercise, terms.exercise);
  fields.optional("settlement", terms.settlement);
  fields.optional("start", terms.start);
}

namespace {

constexpr double near_miss = 5 / Calendar::days_per_year;

// So many of each bond, by maturity.
using Bonds = std::map<double, double, bool (*)(double, double)>;

// A floating coupon is the notional at the period's start, less the notional at its end. A funding spread discounts
// both up to that end.
void add_bonds(const DatedLeg& leg, double date, const Curve& spread, const TermSheet& sheet, Bonds& bonds) {
  const auto first =
      std::ranges::partition_point(leg.periods, [&](const Period& period) { return is_before(period.start, date); });
  if (first == leg.periods.end()) return;
  for (const Period& period : std::span(first, leg.periods.end())) {
    const auto [start, end, accrual] = period;
    const double notional = leg.terms->notional * spread.discount(date, end);
    if (leg.floats() && !is_future(start)) {
      bonds[end] += notional * expected_interest(leg, period, sheet);  // which may have been fixed today
    } else if (leg.floats()) {
      bonds[start] += notional;
      bonds[end] -= notional;
    }
    bonds[end] += notional * leg.known_rate() * accrual;
  }
  for (const auto [time, amount] : exchanges_of(leg, *first, sheet.clock()))
    bonds[time] += amount * spread.discount(date, time);
}

// One currency's part of the swap that each date enters. Each term has a bond for every date.
class EnteredLegs {
 public:
  // A settlement in cash is the swap's value on that day's curve. A swap that was entered on the way is still held.
  EnteredLegs(const std::vector<DatedLeg>& legs, u32 currency, const std::vector<double>& dates, bool is_physical,
              const TermSheet& sheet)
      : rate_(sheet.short_rate(currency)), fx_(sheet.fx_from(currency)) {
    const MarketData& market = sheet.market();
    const Curve spread = is_physical ? sheet.underlying().measure.funding_spread.value_or(Curve()) : Curve();
    const auto bond = [&](double date, double maturity) {
      return is_physical && is_past(date) ? market.rate(currency).discount(max(maturity, 0.0))
                                          : market.forward_bond(currency, date, maturity);
    };
    for (std::size_t i = 0; i < dates.size(); ++i) {
      Bonds bonds(is_before);
      for (const DatedLeg& leg : legs) {
        if (leg.currency == currency) add_bonds(leg, dates[i], spread, sheet, bonds);
      }
      std::size_t next = 0;
      for (const auto& [maturity, amount] : bonds) {
        if (amount == 0) continue;
        if (next == terms_.size()) terms_.push_back({std::vector<double>(dates.size()), dates});
        terms_[next].forward_values[i] += amount * bond(dates[i], maturity);
        terms_[next].maturities[i] = maturity;
        next += rate_ ? 1 : 0;  // with known rates, one term holds them all
      }
    }
  }

  Expr value(Moment& now) const {
    Expr sum = 0;
    for (const auto& [forward_values, maturities] : terms_) sum += now.bond(forward_values, maturities, rate_);
    return fx_ ? sum * fx_->product([&](u32 pair) { return now.unscaled_price(pair); }) : sum;
  }

 private:
  struct Term {
    std::vector<double> forward_values, maturities;
  };

  std::optional<ShortRate> rate_;
  std::optional<Price> fx_;
  std::vector<Term> terms_;
};

// Those that are not gone.
std::vector<double> check_exercise(const Schedule& exercise, const std::vector<DatedLeg>& legs, TermSheet& sheet) {
  std::vector<double> starts;
  for (const DatedLeg& leg : legs) {
    for (const Period& period : leg.periods) starts.push_back(period.start);
  }
  if (!sheet.sound() || starts.empty()) return {};
  std::ranges::sort(starts);
  const Place place = sheet["exercise"];
  std::vector<double> dates =
      sheet.observations(place, exercise, own_end(exercise) ? std::nullopt : std::optional(starts.back()));
  std::erase_if(dates, [&](double date) { return sheet.is_gone(date); });
  if (!dates.empty() && is_before(starts.back(), dates.back()))
    place.fail("no period starts at {} or later, so there is nothing to enter", sheet.clock().describe(dates.back()));
  if (starts.size() > limits::swaption_periods || starts.size() * dates.size() > limits::swaption_bonds) {
    sheet["legs"].fail("a swaption may have at most {} periods in all, and those times its exercise dates at most {}",
                       limits::swaption_periods, limits::swaption_bonds);
  }
  for (const double date : dates) {
    const auto next = std::ranges::partition_point(starts, [&](double start) { return is_before(start, date); });
    if (next == starts.begin() || date - next[-1] > near_miss) continue;
    sheet.warn(place, fmt::format("at {} does not enter the period that starts just before, at {}",
                                  sheet.clock().describe(date), sheet.clock().describe(next[-1])));
    break;
  }
  return dates;
}

}  // namespace

void define(const Swaption& terms, TermSheet& sheet, PayoffBuilder& payoff) {
  const std::vector<DatedLeg> legs = check_legs(terms.legs, sheet);
  const std::vector<double> dates = check_exercise(terms.exercise, legs, sheet);
  if (!sheet.sound() || dates.empty()) return;
  sheet.mark_dates("exercise", dates);

  const bool is_physical = terms.settlement == Swaption::Settlement::physical;
  std::map<u32, EnteredLegs> parts;
  for (const DatedLeg& leg : legs) parts.try_emplace(leg.currency, legs, leg.currency, dates, is_physical, sheet);
  if (parts.size() == 1 && is_future(dates.back())) doubt_known_rate(parts.begin()->first, sheet, sheet["exercise"]);
  sheet.replicate([&](Replication& made) {
    for (std::size_t i = 0; i < legs.size() && is_physical; ++i) replicate(legs[i], dates.front(), sheet, made);
  });
  if (dates.size() > 1) payoff.give_right(Party::holder);
  payoff.on(dates, [&](Moment& now) {
    Expr swap = 0;
    for (const auto& [currency, part] : parts) swap += part.value(now);
    dates.size() > 1 ? now.may_end(Party::holder, 1, swap) : now.pay(max(swap, 0));
  });
  payoff.settle(dates.back(), [](Moment&) {});
}

}  // namespace lockstep
