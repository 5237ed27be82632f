// Dates as years from the valuation date, and business days.
#pragma once

#include <chrono>
#include <vector>

#include "models/common/times.hpp"

namespace lockstep {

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

  void advance(double years) { elapsed_ = years; }  // see Clock

  double time(Day day) const { return static_cast<double>((day - today_).count()) / days_per_year - elapsed_; }
  Day nearest_day(double time) const;

  void add_holidays_of(const Calendar& other);

  bool is_business_day(Day day) const;
  Day following(Day day) const;
  Day preceding(Day day) const;
  Day modified_following(Day day) const;
  Day add_business_days(Day day, int count) const;
  int business_days(Day after, Day until) const;

 private:
  bool sound_;
  Day today_;
  double elapsed_ = 0;
  std::vector<Day> holidays_;  // sorted
};

}  // namespace lockstep
