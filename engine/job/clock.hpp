// Turns a job's times and schedules into years from today.
#pragma once

#include "engine/job/place.hpp"
#include "lockstep/time.hpp"
#include "models/calendar.hpp"

namespace lockstep {

std::string to_string(Date date);

// A time as it was given, for the name of a place.
std::string to_string(const Time& time);

// A fault gives NaN, or no times.
class Clock {
 public:
  Clock() = default;
  explicit Clock(Calendar calendar) : calendar_(std::move(calendar)) {}

  bool has_dates() const { return calendar_.has_value(); }

  double years(const Time& time, const Place& place) const;

  // In order. `start` and `default_end` are the defaults of a Count or an Every.
  std::vector<double> times(const Schedule& schedule, double start, std::optional<double> default_end,
                            const Place& place) const;

  double after_business_days(double time, int days) const;

  std::optional<Date> date(double time) const;  // if the time falls on one

  // The date or else the years.
  std::string describe(double time) const;

 private:
  std::vector<double> listed(const std::vector<Time>& list, const Place& place) const;
  std::vector<double> periodic(const Every& every, double start, double end, const Place& place) const;
  double after(double start, const Tenor& tenor, std::int64_t periods, Roll roll) const;

  std::optional<Calendar> calendar_;
};

}  // namespace lockstep
