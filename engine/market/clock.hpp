// Turns a job's times and schedules into years from today.
#pragma once

#include "engine/base/place.hpp"
#include "engine/document/spelling.hpp"
#include "engine/market/calendar.hpp"
#include "lockstep/time.hpp"

namespace lockstep {

// For a message: as it was given, but with years rounded.
std::string shown_time(const Time& time);

// The start that a schedule gives itself. A list has none.
std::optional<Time> own_start(const Schedule& schedule);
std::optional<Time> own_end(const Schedule& schedule);  // or the last time of a list

bool is_every_day(const Schedule& schedule);  // {every: 1D}

// A fault gives NaN, or no times.
class Clock {
 public:
  Clock() = default;
  explicit Clock(Calendar calendar) : calendar_(std::move(calendar)) {}

  bool has_dates() const { return calendar_.has_value(); }
  const std::optional<Calendar>& calendar() const { return calendar_; }

  double years(const Time& time, const Place& place) const;

  // In order. `start` and `default_end` are the defaults of a Count or an Every.
  std::vector<double> times(const Schedule& schedule, double start, std::optional<double> default_end,
                            const Place& place) const;

  double after(double start, const Tenor& tenor, std::int64_t periods, Roll roll, bool end_of_month = false) const;
  double after_business_days(double time, int days) const;
  // These need dates.
  int business_days(double after, double until) const;
  bool is_month_end(double time) const;

  // Whether the schedule would have had today as one of its times, on whichever earlier day it had started.
  bool always_includes_today(const Schedule& schedule) const;

  std::optional<Date> date(double time) const;  // if the time falls on one, or on the instant before

  // The date or else the years.
  std::string describe(double time) const;

 private:
  std::vector<double> listed(const std::vector<Time>& list, const Place& place) const;
  std::vector<double> periodic(const Every& every, double start, double end, const Place& place) const;
  bool keeps_month_ends(const Every& every, double start, double end, const Place& place) const;

  std::optional<Calendar> calendar_;
};

}  // namespace lockstep
