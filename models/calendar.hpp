// Dates as years from the valuation date, and business days.
#pragma once

#include <chrono>
#include <vector>

namespace lockstep {

// Times closer than this, in years, are the same time.
inline constexpr double time_tolerance = 1e-9;

inline bool is_before(double a, double b) { return b - a > time_tolerance; }
inline bool is_past(double time) { return is_before(time, 0); }
inline bool is_future(double time) { return is_before(0, time); }

struct TimedValue {
  double time, value;
};

using Day = std::chrono::sys_days;

// The same day of the month, or the month's last if it has no such day.
Day add_months(Day day, int months);

class Calendar {
 public:
  static constexpr double days_per_year = 365;
  static constexpr double business_days_per_year = 252;

  Calendar(std::chrono::year_month_day today, std::vector<Day> holidays);

  bool is_sound() const { return sound_; }  // whether today is a day of the calendar

  double time(Day day) const { return static_cast<double>((day - today_).count()) / days_per_year; }
  Day nearest_day(double time) const;

  bool is_business_day(Day day) const;
  Day following(Day day) const;
  Day preceding(Day day) const;
  Day modified_following(Day day) const;
  Day add_business_days(Day day, int count) const;

 private:
  bool sound_;
  Day today_;
  std::vector<Day> holidays_;  // sorted
};

}  // namespace lockstep
