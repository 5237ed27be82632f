// Times and schedules, as a term sheet gives them.
#pragma once

#include <chrono>
#include <cstdint>
#include <limits>
#include <optional>
#include <variant>
#include <vector>

namespace lockstep {

// The value of a required number that has not been given. A job that still holds one is refused.
inline constexpr double unset = std::numeric_limits<double>::quiet_NaN();

using Date = std::chrono::year_month_day;

struct Tenor {
  enum class Unit { days, weeks, months, years };
  int count = 0;
  Unit unit = Unit::days;
};

// Years from the valuation date (Actual/365), a date, or a tenor from the valuation date.
struct Time {
  Time(double years = unset) : value(years) {}
  Time(Date date) : value(date) {}
  Time(Tenor tenor) : value(tenor) {}

  std::variant<double, Date, Tenor> value;
};

// The times start + i (end - start) / count, for i from 1 to count. `end` defaults to the instrument's expiry.
struct Count {
  std::uint64_t count = 0;
  std::optional<Time> start = {};
  std::optional<Time> end = {};
};

enum class Roll { following, modified_following, preceding, none };

// The times start + i * period before `end`, moved to business days where the job has a valuation date, then `end`.
struct Every {
  Time period = {};  // a tenor or a number of years
  std::optional<Time> start = {};
  std::optional<Time> end = {};
  std::optional<Roll> roll = {};  // following, if not given
  // Each date is the last of its month. If not given, that holds where the period is in months or years, and both
  // `start` and `end` are month ends.
  std::optional<bool> end_of_month = {};
};

using Schedule = std::variant<std::vector<Time>, Count, Every>;

// How much of a year's interest a period earns.
enum class DayCount { actual_365, actual_360, thirty_360, thirty_e_360, actual_actual };

// A quantity that belongs to a time: a curve's pillar, a dividend or a fixing.
struct Dated {
  Time time = {};
  double value = unset;
};

}  // namespace lockstep
