// Month arithmetic and business-day conventions.
#include "engine/market/calendar.hpp"

#include <algorithm>
#include <cmath>

namespace lockstep {

using std::chrono::days;
using std::chrono::year_month_day;

Day add_months(Day day, int months) {
  const year_month_day date = year_month_day(day) + std::chrono::months(months);
  return date.ok() ? Day(date) : Day(date.year() / date.month() / std::chrono::last);
}

Day month_end(Day day) {
  const year_month_day date(day);
  return date.year() / date.month() / std::chrono::last;
}

Calendar::Calendar(year_month_day today, std::vector<Day> holidays)
    : sound_(today.ok()), today_(sound_ ? Day(today) : Day()), holidays_(std::move(holidays)) {
  std::sort(holidays_.begin(), holidays_.end());
}

void Calendar::add_holidays_of(const Calendar& other) {
  const auto added = holidays_.insert(holidays_.end(), other.holidays_.begin(), other.holidays_.end());
  std::inplace_merge(holidays_.begin(), added, holidays_.end());
}

Day Calendar::nearest_day(double time) const { return today_ + days(std::llround((time + elapsed_) * days_per_year)); }

bool Calendar::is_business_day(Day day) const {
  return std::chrono::weekday(day).iso_encoding() <= 5 && !std::binary_search(holidays_.begin(), holidays_.end(), day);
}

Day Calendar::following(Day day) const {
  while (!is_business_day(day)) day += days(1);
  return day;
}

Day Calendar::preceding(Day day) const {
  while (!is_business_day(day)) day -= days(1);
  return day;
}

Day Calendar::modified_following(Day day) const {
  const Day next = following(day);
  return year_month_day(next).month() == year_month_day(day).month() ? next : preceding(day);
}

Day Calendar::add_business_days(Day day, int count) const {
  for (int i = 0; i < count; ++i) day = following(day + days(1));
  return day;
}

int Calendar::business_days(Day after, Day until) const {
  int count = 0;
  for (Day day = after + days(1); day <= until; day += days(1)) count += is_business_day(day) ? 1 : 0;
  return count;
}

}  // namespace lockstep
