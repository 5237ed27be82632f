// Calls and puts that may be exercised early: on a schedule, or at every step.
#include "engine/instruments/early_exercise.hpp"

#include <cmath>

#include "models/common/merge_times.hpp"

namespace lockstep {

void read_keys(Fields& fields, Bermudan& terms) {
  fields.required("option", terms.option);
  fields.required("strike", terms.strike);
  fields.required("expiry", terms.expiry);
  fields.required("exercise", terms.exercise);
  fields.optional("payment", terms.payment);
  fields.optional("start", terms.start);
}

void read_keys(Fields& fields, American& terms) {
  fields.required("option", terms.option);
  fields.required("strike", terms.strike);
  fields.required("expiry", terms.expiry);
  fields.optional("payment", terms.payment);
  fields.optional("start", terms.start);
}

void read(const Value& value, ExerciseTimes& times) {
  if (value.is_keyword("american")) {
    times = AnyTime{};
  } else if (value.kind() == Value::Kind::text) {
    value.fail(fmt::format("expected american or a schedule, like {{every: 1M}}, not {}", in_quotes(value.text())));
  } else {
    read(value, times.emplace<Schedule>());
  }
}

namespace {

void add_dividend_eves(double fears, const TermSheet& sheet, std::vector<double>& dates) {
  for (const Level::Part& part : sheet.underlying().level.parts) {
    if (fears != 0 && fears * part.weight.value_or(1) <= 0) continue;
    std::vector<double> eves;
    for (const auto [time, cash] : sheet.asset(part.asset).dividends) {
      if (is_before(dates.front(), time - instant) && !is_before(dates.back(), time)) eves.push_back(time - instant);
    }
    merge(dates, eves);
  }
}

std::vector<double> dates_at_every_step(double expiry, double fears, TermSheet& sheet) {
  const double first = max(sheet.start_or_origin(), sheet.clock().origin());
  if (!sheet.sound() || !is_before(first, expiry)) return {};
  const double steps =
      std::ceil((expiry - first - time_tolerance) * static_cast<double>(sheet.sampling().steps_per_year));
  if (steps > limits::schedule_times) {
    sheet["expiry"].fail("it would have {} exercise dates, and the limit is {}; lower steps_per_year", steps,
                         limits::schedule_times);
    return {};
  }
  const Count from_origin = {static_cast<u64>(steps), first + sheet.clock().elapsed()};
  std::vector<double> dates = sheet.observations(sheet["expiry"], from_origin, expiry);
  dates.insert(dates.begin(), first);
  if (is_past(first) && is_future(expiry)) merge(dates, std::array{0.0});
  add_dividend_eves(fears, sheet, dates);
  return dates;
}

std::vector<double> payments_for(std::vector<double> dates, double last_payment) {
  dates.back() = last_payment;
  return dates;
}

}  // namespace

std::vector<double> exercise_dates(const ExerciseTimes& times, double expiry, double fears, TermSheet& sheet) {
  const auto* schedule = std::get_if<Schedule>(&times);
  std::vector<double> dates;
  if (schedule == nullptr) {
    dates = dates_at_every_step(expiry, fears, sheet);
  } else if (!sheet.has_run_out(*schedule, expiry)) {
    dates = sheet.observations(sheet["exercise"], *schedule, expiry);
  }
  if (!sheet.sound() || is_past(expiry)) return {};
  std::erase_if(dates, [&](double date) { return is_past(date) || !is_before(date, expiry); });
  dates.push_back(expiry);
  if (schedule != nullptr) sheet.mark_dates("exercise", dates);
  return dates;
}

void allow_exercise(Option option, double strike, std::vector<double> dates, double last_payment,
                    const std::function<Expr(Moment&)>& is_open, PayoffBuilder& payoff) {
  payoff.give_right(Party::holder);
  if (!is_future(dates.front())) {
    dates.erase(dates.begin());
    payoff.on({0}, [&](Moment& now) {
      now.may_end(Party::holder, is_open(now), intrinsic(option, now.level_at_spot(), strike));
    });
  }
  payoff.on(dates, [&](Moment& now) {
    now.may_end(Party::holder, is_open(now), intrinsic(option, now.level(), strike), payments_for(dates, last_payment));
  });
}

void define_early_exercise(Option option, double strike, Maturity maturity, const ExerciseTimes& times,
                           TermSheet& sheet, PayoffBuilder& payoff) {
  if (sheet.is_gone(maturity.payment)) return;
  const std::vector<double> dates = exercise_dates(times, maturity.expiry, sign(option), sheet);
  if (!sheet.sound()) return;
  if (is_future(maturity.expiry)) {
    allow_exercise(
        option, strike, dates, maturity.payment, [](Moment&) { return 1; }, payoff);
    payoff.mark_vanilla(option, strike, payments_for(dates, maturity.payment));
    return payoff.settle(maturity.payment, [](Moment&) {});
  }
  const Variable level = payoff.variable(0);
  payoff.on({maturity.expiry},
            [&](Moment& now) { now[level] = is_past(maturity.expiry) ? now.level() : now.level_at_spot(); });
  payoff.settle(maturity.payment, [&](Moment& end) { end.pay(intrinsic(option, end[level], strike)); });
}

void define(const Bermudan& terms, TermSheet& sheet, PayoffBuilder& payoff) {
  const Maturity maturity = sheet.maturity(terms.expiry, terms.payment);
  define_early_exercise(terms.option, check_strike(terms.strike, sheet), maturity, terms.exercise, sheet, payoff);
}

void define(const American& terms, TermSheet& sheet, PayoffBuilder& payoff) {
  const Maturity maturity = sheet.maturity(terms.expiry, terms.payment);
  define_early_exercise(terms.option, check_strike(terms.strike, sheet), maturity, AnyTime{}, sheet, payoff);
}

}  // namespace lockstep
