// A call or a put that begins or ends when the level touches a barrier, with an optional rebate and early exercise.
#include "engine/instruments/early_exercise.hpp"
#include "engine/instruments/monitoring.hpp"

namespace lockstep {

void read_keys(Fields& fields, Barrier& terms) {
  fields.required("option", terms.option);
  fields.required("strike", terms.strike);
  fields.required("expiry", terms.expiry);
  fields.required("knock", terms.knock);
  fields.optional("lower", terms.lower);
  fields.optional("upper", terms.upper);
  fields.required("monitoring", terms.monitoring);
  fields.optional("touched", terms.touched);
  fields.optional("rebate", terms.rebate);
  fields.optional("rebate_paid", terms.rebate_paid);
  fields.optional("exercise", terms.exercise);
  fields.optional("payment", terms.payment);
  fields.optional("start", terms.start);
}

namespace {

void check_rebate(const Barrier& terms, const TermSheet& sheet) {
  const bool has_rebate = abs(sheet["rebate"].finite(terms.rebate)) > 0;
  if (terms.knock == Barrier::Knock::out && has_rebate && !terms.rebate_paid) {
    sheet["rebate_paid"].fail("a knock-out with a rebate must say when it is paid: at_hit or at_expiry");
  }
  if (terms.knock == Barrier::Knock::in && terms.rebate_paid == Barrier::RebatePaid::at_hit) {
    sheet["rebate_paid"].fail("a knock-in pays its rebate at expiry, if it never knocks in");
  }
}

// An American's holder sees a knock-out coming, and exercises at the last instant if that gives more than the rebate.
// No grid of dates comes close to that. `forced` holds the chance of it since the last date.
void exercise_just_before(const Barrier& terms, double first_date, double payment, Variable forced, Moment& now,
                          Expr chance, Expr level) {
  const bool waits = terms.rebate_paid == Barrier::RebatePaid::at_expiry;
  const Expr rebate = waits ? terms.rebate * (now.discount_to(payment) / now.discount()) : terms.rebate;
  const Expr value = intrinsic(terms.option, level, terms.strike);
  const Expr gain = now.time() > first_date + time_tolerance && max(value - rebate, 0);
  now.pay(chance * gain);
  now[forced] += chance && value && gain;
}

}  // namespace

void define(const Barrier& terms, TermSheet& sheet, PayoffBuilder& payoff) {
  const Maturity maturity = sheet.maturity(terms.expiry, terms.payment);
  const double strike = check_strike(terms.strike, sheet);
  const Corridor corridor = check_corridor({terms.lower, terms.upper}, sheet);
  check_rebate(terms, sheet);
  if (sheet.is_gone(maturity.payment)) return;
  const Watch watch = check_watch(terms, corridor, maturity.expiry, sheet);
  const bool knocks_out = terms.knock == Barrier::Knock::out;
  if (terms.exercise && !knocks_out && terms.touched == true)
    return define_early_exercise(terms.option, strike, maturity, *terms.exercise, sheet, payoff);
  std::vector<double> dates;
  if (terms.exercise)
    dates = exercise_dates(*terms.exercise, maturity.expiry, knocks_out ? 0 : sign(terms.option), sheet);
  if (!sheet.sound()) return;
  const bool may_exercise = !dates.empty() && is_future(maturity.expiry);

  const bool at_hit = terms.rebate != 0 && terms.rebate_paid == Barrier::RebatePaid::at_hit;
  OnTouch on_touch = {.rebate = at_hit ? std::optional(terms.rebate) : std::nullopt};
  std::optional<Variable> forced;
  if (may_exercise && knocks_out && std::holds_alternative<AnyTime>(*terms.exercise)) {
    forced = payoff.variable(0);
    on_touch.just_before = std::bind_front(exercise_just_before, terms, dates.front(), maturity.payment, *forced);
  }
  const Variable untouched = watch_barriers(corridor, watch, terms.touched.value_or(false), on_touch, payoff);
  const auto is_active = [&](Moment& now) { return knocks_out ? now[untouched] : 1 - now[untouched]; };
  const auto rebate = [&](Expr active) { return (1 - active) * (at_hit ? 0 : terms.rebate); };
  if (!may_exercise) {
    payoff.resembles([&] { return ControlProxy{terms.option, strike, {maturity.expiry}}; });
    const Variable level = payoff.level_on(maturity.expiry);
    return payoff.settle(maturity.payment, [&](Moment& end) {
      const Expr active = is_active(end);
      end.pay(active * intrinsic(terms.option, end[level], strike) + rebate(active));
    });
  }

  draw_touches(untouched, watch, dates, sheet, payoff);
  if (forced) {
    const Variable exercised = payoff.outcome(dates);
    payoff.on(dates, [&](Moment& now) {
      const Expr is_now = !now[exercised] && !now[untouched] && now[*forced];
      now[exercised] = select(is_now, now.ordinal(dates.size()), now[exercised]);
      now[*forced] = 0;
    });
  }
  allow_exercise(terms.option, strike, dates, maturity.payment, is_active, payoff);
  payoff.settle(maturity.payment, [&](Moment& end) { end.pay(rebate(is_active(end))); });
}

}  // namespace lockstep
