// The periods of an interest-rate trade, and the floating rates that they earn.
#pragma once

#include "engine/instruments/instruments.hpp"

namespace lockstep {

struct Period {
  double start, end;
  double accrual;  // by its day count
};

// `place` has the key `periods`. Those that were paid before today are left out.
std::vector<Period> check_periods(const Schedule& periods, DayCount day_count, u32 currency, bool floats,
                                  TermSheet& sheet, const Place& place);

// What 1 earns over a period at a rate that is set at its start, if that has been fixed. It fails if it should have
// been.
std::optional<double> fixed_interest(const Period& period, u32 currency, const TermSheet& sheet, const Place& place);

// A share of 1 a year.
double check_coupon(double rate, const TermSheet& sheet, const Place& place);

// For an option on this currency's rate.
void doubt_known_rate(u32 currency, const TermSheet& sheet, const Place& place);

struct DatedLeg {
  const Leg* terms;
  u32 currency;
  std::vector<Period> periods;
  Place place;

  bool floats() const { return terms->rate.index() != 0; }
  double known_rate() const { return (floats() ? 0 : std::get<double>(terms->rate)) + terms->spread; }
};

std::vector<DatedLeg> check_legs(const std::vector<Leg>& legs, TermSheet& sheet);

// For each unit of a floating leg's notional, without its spread: by its fixings, and then by today's curve.
double expected_interest(const DatedLeg& leg, const Period& period, const TermSheet& sheet);

// Of the notional, for whoever takes the leg over from this period on.
std::vector<TimedValue> exchanges_of(const DatedLeg& leg, const Period& first, const Clock& clock);

// Adds the flows that can be part of the trade: all of them, or those of the periods that start from a swaption's first
// exercise date on.
void replicate(const DatedLeg& leg, std::optional<double> first_exercise, const TermSheet& sheet, Replication& made);

}  // namespace lockstep
