// The dates on which an option may be exercised, and its right on those.
#pragma once

#include "engine/instruments/instruments.hpp"

namespace lockstep {

void read(const Value& value, ExerciseTimes& times);

// In order, from today on, and with the expiry last; none once that is past. A schedule stands under the key
// `exercise`. With AnyTime they have the instant before each cash dividend that lowers the level in the direction of
// `fears`, which is 1 for a call, -1 for a put, and 0 for an option that a move either way may harm.
std::vector<double> exercise_dates(const ExerciseTimes& times, double expiry, double fears, TermSheet& sheet);

// The holder may take the intrinsic value on each date, where `is_open` says so. The last date is after today.
void allow_exercise(Option option, double strike, std::vector<double> dates, double last_payment,
                    const std::function<Expr(Moment&)>& is_open, PayoffBuilder& payoff);

// A whole trade that is nothing but that.
void define_early_exercise(Option option, double strike, Maturity maturity, const ExerciseTimes& times,
                           TermSheet& sheet, PayoffBuilder& payoff);

}  // namespace lockstep
