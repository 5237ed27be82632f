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
//
// A clock may have been advanced. Today, at time 0, is then later than the job's own day, its *origin*. Tenors and
// plain numbers still count from the origin, so that a trade keeps its dates.
class Clock {
 public:
  Clock() = default;
  explicit Clock(Calendar calendar) : calendar_(std::move(calendar)) {}

  bool has_dates() const { return calendar_.has_value(); }
  const std::optional<Calendar>& calendar() const { return calendar_; }

  Clock advanced(double years) const;  // from the origin
  double elapsed() const { return elapsed_; }
  double origin() const { return 0 - elapsed_; }
  bool is_gone(double time) const { return is_before(time, origin()); }  // the job's own day saw it as past
  bool is_on_the_way(double time) const { return is_past(time) && !is_gone(time); }

  double years(const Time& time, const Place& place) const;
  double years(const Time& time) const;  // that has been checked
  double length(const Time& period, const Place& place) const { return years(period, place) + elapsed_; }

  // In order. `start` and `default_end` are the defaults of a Count or an Every.
  std::vector<double> times(const Schedule& schedule, double start, std::optional<double> default_end,
                            const Place& place) const;

  double after(double start, const Tenor& tenor, std::int64_t periods, Roll roll, bool end_of_month = false) const;
  double after_business_days(double time, int days) const;
  // These need dates.
  int business_days(double after, double until) const;
  bool is_month_end(double time) const;

  // Whether the schedule would have had the origin as one of its times, on whichever earlier day it had started.
  bool always_includes_origin(const Schedule& schedule) const;

  std::optional<Date> date(double time) const;  // if the time falls on one, or on the instant before

  // The date or else the years.
  std::string describe(double time) const;

 private:
  std::vector<double> listed(const std::vector<Time>& list, const Place& place) const;
  std::vector<double> periodic(const Every& every, double start, double end, const Place& place) const;
  bool keeps_month_ends(const Every& every, double start, double end, const Place& place) const;

  std::optional<Calendar> calendar_;
  double elapsed_ = 0;
};

}  // namespace lockstep
