// Dates as years from the valuation date, and business days.
#pragma once

#include <chrono>
#include <vector>

namespace lockstep {

// Times closer than this, in years, are the same time.
inline constexpr double time_tolerance = 1e-9;

// The instant before a time is this long before it: a time of its own, in which no price moves to speak of.
inline constexpr double instant = 8 * time_tolerance;

inline bool is_before(double a, double b) { return b - a > time_tolerance; }
inline bool is_past(double time) { return is_before(time, 0); }
inline bool is_future(double time) { return is_before(0, time); }

struct TimedValue {
  double time, value;
};

// A price, and whether it moves with the spot, as a fixing does not.
struct Observation {
  double price;
  bool is_spot;
};

using Day = std::chrono::sys_days;

// The same day of the month, or the month's last if it has no such day.
Day add_months(Day day, int months);
Day month_end(Day day);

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
  int business_days(Day after, Day until) const;

 private:
  bool sound_;
  Day today_;
  std::vector<Day> holidays_;  // sorted
};

}  // namespace lockstep
