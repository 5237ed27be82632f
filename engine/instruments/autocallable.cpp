// A note that pays conditional coupons, may be repaid early above a level or by its issuer, and loses principal once
// knocked in.
#include <cmath>

#include "engine/instruments/monitoring.hpp"

namespace lockstep {

void read_keys(Fields& fields, KnockIn& terms) {
  fields.required("level", terms.level);
  fields.optional("monitoring", terms.monitoring);
  fields.optional("touched", terms.touched);
}

void read_keys(Fields& fields, Autocallable& terms) {
  fields.required("notional", terms.notional);
  fields.required("expiry", terms.expiry);
  fields.required("observations", terms.observations);
  fields.optional("autocall_level", terms.autocall_level);
  fields.optional("issuer_call", terms.issuer_call);
  fields.optional("first_call", terms.first_call);
  fields.required("coupon", terms.coupon);
  fields.required("coupon_level", terms.coupon_level);
  fields.optional("memory", terms.memory);
  fields.optional("knock_in", terms.knock_in);
  fields.optional("put_strike", terms.put_strike);
  fields.optional("payment_lag", terms.payment_lag);
  fields.optional("payment", terms.payment);
  fields.optional("start", terms.start);
}

namespace {

bool has_autocall(const Autocallable& terms) {
  const auto* level = std::get_if<double>(&terms.autocall_level);
  return level == nullptr || !std::isnan(*level);
}

std::optional<Watch> check_knock_in(const Autocallable& terms, const std::vector<double>& dates, double expiry,
                                    TermSheet& sheet) {
  if (!terms.knock_in) return std::nullopt;
  const auto& [level, monitoring, touched] = *terms.knock_in;
  const Place place = sheet["knock_in"];
  check_level(level, sheet, place["level"]);
  if (!monitoring) return Watch{false, {expiry}, expiry};
  Watch watch = check_monitoring(*monitoring, expiry, touched.has_value(), sheet, place["monitoring"]);
  if (watch.lacks_start && !touched && !dates.empty() && sheet.is_gone(dates.front())) {
    sheet["start"].fail(
        "is required, since the note was running at {} and nothing says whether it has knocked in; add start, with the "
        "fixings since then, or knock_in.touched",
        sheet.clock().describe(dates.front()));
  }
  if (touched && !dates.empty()) add_certain_past(*monitoring, dates.front(), sheet, watch);
  check_touches({level, {}}, watch, touched, terms.expiry, sheet, place["touched"]);
  return watch;
}

// For Greeks each comparison becomes a ramp, and the product of two ramps at one level would move that level. So where
// the knock-in is watched at an observation with a call level near its own, it is taken off the watch and compared
// there. Returns the highest level that knocks in without a call on each date, or nothing if there is no such date.
std::vector<double> take_shared_dates(double knock_in, const std::vector<double>& dates,
                                      const std::vector<double>& call_levels, Watch& watch) {
  std::vector<double> levels;
  for (std::size_t i = 0; i < dates.size(); ++i) {
    const auto time = std::ranges::partition_point(watch.times, [&](double t) { return is_before(t, dates[i]); });
    const bool is_near = call_levels[i] - knock_in < 0.15 * abs(knock_in);
    if (!is_near || !is_future(dates[i]) || time == watch.times.end() || is_before(dates[i], *time)) continue;
    watch.times.erase(time);
    levels.resize(dates.size(), -infinity());
    levels[i] = min(knock_in, std::nextafter(call_levels[i], -infinity()));
  }
  return levels;
}

}  // namespace

void define(const Autocallable& terms, TermSheet& sheet, PayoffBuilder& payoff) {
  const Maturity maturity = sheet.maturity(terms.expiry, terms.payment);
  const double expiry = maturity.expiry;
  const double notional = sheet["notional"].positive(terms.notional);
  sheet["put_strike"].positive(terms.put_strike);
  const double lag = sheet["payment_lag"].within(static_cast<double>(terms.payment_lag), 0, limits::payment_lag);
  if (!sheet.has_initial()) sheet["initial"].fail("is required: the levels of an autocallable are shares of it");
  if (!sheet.sound()) return;
  const auto lagged = [&](double time) { return sheet.clock().after_business_days(time, static_cast<int>(lag)); };
  const double payment = terms.payment ? maturity.payment : lagged(expiry);
  if (sheet.is_gone(max(payment, lagged(expiry)))) return;

  const std::vector<double> dates = sheet.observations(sheet["observations"], terms.observations, expiry);
  if (!dates.empty() && is_before(dates.back(), expiry)) sheet["observations"].fail("must end at the expiry");
  const Range levels = sheet.is_spread() ? &Place::finite : &Place::non_negative;
  const auto by_observation = [&](const char* key, const PerObservation& given, Range range) {
    std::vector<double> numbers = check_each(given, dates.size(), range, sheet[key]);
    const bool differ = std::ranges::adjacent_find(numbers, std::not_equal_to()) != numbers.end();
    if (differ) check_order(terms.observations, key, sheet, sheet["observations"]);
    return numbers;
  };
  const bool autocalls = has_autocall(terms);
  std::vector<double> call_levels(dates.size(), infinity());
  if (autocalls) call_levels = by_observation("autocall_level", terms.autocall_level, levels);
  if (!autocalls && !terms.issuer_call && terms.first_call != 1)
    sheet["first_call"].fail("has no use without autocall_level or issuer_call");
  const auto coupon_levels = by_observation("coupon_level", terms.coupon_level, levels);
  const auto coupons = by_observation("coupon", terms.coupon, &Place::rate);
  if (!dates.empty())
    sheet["first_call"].within(static_cast<double>(terms.first_call), 1, static_cast<double>(dates.size()));
  std::optional<Watch> watch = check_knock_in(terms, dates, expiry, sheet);
  if (sheet.lacks_start(terms.observations)) {
    const auto would_count = [&](const PastLevel& level) {
      return (autocalls && level.highest >= std::ranges::min(call_levels)) ||
             (terms.memory && level.lowest < std::ranges::max(coupon_levels));
    };
    require_start(terms.expiry, sheet, would_count);
  }
  if (!sheet.sound()) return;

  if (autocalls) sheet.doubt_level(sheet["autocall_level"], std::ranges::min(call_levels));
  sheet.doubt_level(sheet["coupon_level"], std::ranges::min(coupon_levels));
  sheet.doubt_level(sheet["put_strike"], terms.put_strike);
  sheet.mark([&](Landmarks& marks) {
    marks.add_dates("observations", dates);
    if (autocalls)
      marks.add_levels("autocall", std::span(call_levels).subspan(terms.first_call - 1),
                       std::span(dates).subspan(terms.first_call - 1));
    marks.add_levels("coupon", coupon_levels, dates);
    if (!watch) return;
    if (terms.knock_in->monitoring) watch->add_to(marks);
    marks.add_barrier("knock-in", terms.knock_in->level, terms.knock_in->touched.value_or(false));
    marks.add_level("put strike", terms.put_strike);
  });
  std::fill_n(call_levels.begin(), terms.first_call - 1, infinity());
  std::vector<double> payments(dates.size(), payment);
  std::transform(dates.begin(), dates.end() - 1, payments.begin(), lagged);
  const auto callable = [&](const std::vector<double>& all) {
    return terms.issuer_call
               ? std::vector(all.begin() + static_cast<std::ptrdiff_t>(terms.first_call) - 1, all.end() - 1)
               : std::vector<double>();
  };
  const std::vector<double> call_dates = callable(dates);
  const bool issuer_may_call = !call_dates.empty() && !is_past(call_dates.back());
  const std::vector<double> knock_in_levels = watch && !issuer_may_call
                                                  ? take_shared_dates(terms.knock_in->level, dates, call_levels, *watch)
                                                  : std::vector<double>();
  const bool shares_dates = !knock_in_levels.empty();
  std::vector<double> missing_levels(dates.size());  // below which it neither earns its coupon nor is called
  std::ranges::transform(coupon_levels, call_levels, missing_levels.begin(),
                         [](double a, double b) { return min(a, b); });

  // With shared dates, a note that has been called does not count as untouched.
  const Variable untouched =
      watch ? watch_barriers({terms.knock_in->level, {}}, *watch, terms.knock_in->touched.value_or(false), {}, payoff)
            : payoff.variable(1);
  const Variable alive = payoff.variable(1);
  const Variable missed = payoff.variable(0);      // 0 once it is called
  const double remembered = terms.memory ? 1 : 0;  // as data, so that both kinds of note share a kernel
  const Variable call = autocalls ? payoff.outcome(dates) : Variable();
  payoff.on(dates, [&](Moment& now) {
    const Expr earns = now.level() >= now.each(coupon_levels);
    const Expr coupon = now[alive] && now.each(coupons);
    const Expr due = now[missed] + coupon;
    now[missed] = now.level() < now.each(missing_levels) && remembered * due;
    if (!autocalls) return now.pay(notional * (earns && due), payments);
    const Expr calls = now.level() >= now.each(call_levels);
    now.pay(notional * ((earns && due) + (now[alive] && calls)), payments);
    now[call] = select(now[alive] && calls, now.ordinal(dates.size()), now[call]);
    if (shares_dates) now[untouched] = (1 - calls - (now.level() <= now.each(knock_in_levels))) * now[untouched];
    now[alive] = select(calls, 0, now[alive]);
  });
  if (issuer_may_call) {
    if (watch) draw_touches(untouched, *watch, call_dates, sheet, payoff);
    payoff.give_right(Party::issuer);
    payoff.on(call_dates, [&](Moment& now) { now.may_end(Party::issuer, now[alive], notional, callable(payments)); });
  }
  const Variable level = payoff.level_on(expiry);
  payoff.may_end_early();
  payoff.settle(payment, [&](Moment& end) {
    const Expr knocked_in = ((shares_dates ? end[alive] : 1) - end[untouched]) * min(1, end[level] / terms.put_strike);
    const Expr repaid = notional * (end[untouched] + knocked_in);
    end.pay(shares_dates ? repaid : end[alive] && repaid);
  });
}

}  // namespace lockstep
