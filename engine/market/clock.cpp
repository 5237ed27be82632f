// Dates, tenors and the three forms of a schedule.
#include "engine/market/clock.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace lockstep {
namespace {

using Unit = Tenor::Unit;

bool counts_months(const Tenor& tenor) { return tenor.unit == Unit::months || tenor.unit == Unit::years; }

// In months or in days.
std::int64_t length_of(const Tenor& tenor) {
  return std::int64_t{tenor.count} * (tenor.unit == Unit::years ? 12 : (tenor.unit == Unit::weeks ? 7 : 1));
}

double plain_years(const Tenor& tenor, std::int64_t periods = 1) {
  return static_cast<double>(length_of(tenor) * periods) / (counts_months(tenor) ? 12 : Calendar::days_per_year);
}

std::vector<double> too_many(const Place& place) {
  place.fail("a schedule may have at most {} times", limits::schedule_times);
  return {};
}

std::vector<double> counted(std::uint64_t count, double start, double end, const Place& place) {
  if (count > limits::schedule_times) return too_many(place);
  const auto parts = static_cast<double>(count);
  if (count == 0) place.fail("must be at least 1");
  if (!is_future((end - start) / parts)) place.fail("puts the times less than 1e-9 years apart");
  std::vector<double> times(count, end);
  for (std::size_t i = 1; i < count; ++i) times[i - 1] = start + static_cast<double>(i) * (end - start) / parts;
  return times;
}

}  // namespace

std::string shown_time(const Time& time) {
  const double* years = std::get_if<double>(&time.value);
  return years != nullptr ? shown(*years) : to_string(time);
}

std::optional<Time> own_start(const Schedule& schedule) {
  if (const auto* count = std::get_if<Count>(&schedule)) return count->start;
  const auto* every = std::get_if<Every>(&schedule);
  return every != nullptr ? every->start : std::nullopt;
}

std::optional<Time> own_end(const Schedule& schedule) {
  const auto end_of = []<class Form>(const Form& form) -> std::optional<Time> {
    if constexpr (std::is_same_v<Form, std::vector<Time>>) {
      return form.empty() ? std::nullopt : std::optional(form.back());
    } else {
      return form.end;
    }
  };
  return std::visit(end_of, schedule);
}

double Clock::after(double start, const Tenor& tenor, std::int64_t periods, Roll roll, bool end_of_month) const {
  if (!calendar_) return start + plain_years(tenor, periods);
  const Day from = calendar_->nearest_day(start);
  const auto count = static_cast<int>(length_of(tenor) * periods);
  Day day = counts_months(tenor) ? add_months(from, count) : from + std::chrono::days(count);
  if (end_of_month) day = month_end(day);
  switch (roll) {
    case Roll::following: return calendar_->time(calendar_->following(day));
    case Roll::modified_following: return calendar_->time(calendar_->modified_following(day));
    case Roll::preceding: return calendar_->time(calendar_->preceding(day));
    case Roll::none: break;
  }
  return calendar_->time(day);
}

// It is rounded so that taking it from a time, and adding it again, is exact.
Clock Clock::advanced(double years) const {
  Clock later = *this;
  later.elapsed_ = std::ldexp(std::round(std::ldexp(years, 40)), -40);
  if (later.calendar_) later.calendar_->advance(later.elapsed_);
  return later;
}

double Clock::years(const Time& time) const {
  Faults checked_already(0);
  return years(time, Place(checked_already, ""));
}

double Clock::years(const Time& time, const Place& place) const {
  double result = unset;
  if (const auto* date = std::get_if<Date>(&time.value)) {
    if (calendar_ && !calendar_->is_sound()) return unset;
    if (!calendar_) place.fail("a date needs the job's valuation_date");
    if (!date->ok()) place.fail("{} is not a day of the calendar", to_string(*date));
    if (calendar_ && date->ok()) result = calendar_->time(*date);
  } else if (const auto* tenor = std::get_if<Tenor>(&time.value)) {
    result = plain_years(*tenor);
    if (std::abs(result) <= limits::years) result = after(origin(), *tenor, 1, Roll::none);
  } else {
    result = std::get<double>(time.value) - elapsed_;
    if (std::isnan(result)) place.fail("a time is required");
  }
  if (std::abs(result) > limits::years) {
    place.fail("{} is more than {} years away; a plain number counts years, and a date is written like 2027-06-15",
               shown_time(time), limits::years);
    return unset;
  }
  return std::abs(result) <= time_tolerance ? 0 : result;
}

std::vector<double> Clock::listed(const std::vector<Time>& list, const Place& place) const {
  if (list.size() > limits::schedule_times) return too_many(place);
  if (list.empty()) place.fail("a schedule needs at least one time");
  std::vector<double> times;
  times.reserve(list.size());
  for (const Time& time : list) {
    // A place is spelt out only for a faulty time, since a book has millions of sound ones.
    const double resolved = years(time);
    times.push_back(std::isnan(resolved) && !place.faults().full() ? years(time, place[times.size()]) : resolved);
  }
  if (std::any_of(times.begin(), times.end(), [](double time) { return std::isnan(time); })) return {};
  std::sort(times.begin(), times.end());
  const auto twice = std::adjacent_find(times.begin(), times.end(), std::not_fn(is_before));
  if (twice != times.end()) place.fail("{} is listed twice", describe(*twice));
  return times;
}

bool Clock::keeps_month_ends(const Every& every, double start, double end, const Place& place) const {
  const auto* tenor = std::get_if<Tenor>(&every.period.value);
  const bool is_monthly = calendar_ && tenor != nullptr && counts_months(*tenor);
  if (!every.end_of_month) return is_monthly && is_month_end(start) && is_month_end(end);
  if (!*every.end_of_month) return false;
  if (!is_monthly) {
    place.fail("needs the job's valuation_date, and a tenor of months or years in every");
  } else if (const Day first = calendar_->nearest_day(start); first < calendar_->preceding(month_end(first))) {
    place.fail("the schedule starts at {}, before the last business day of that month", describe(start));
  }
  return is_monthly;
}

std::vector<double> Clock::periodic(const Every& every, double start, double end, const Place& place) const {
  const auto* tenor = std::get_if<Tenor>(&every.period.value);
  if (std::holds_alternative<Date>(every.period.value)) place["every"].fail("must be a tenor, like 3M");
  const double period = length(every.period, place["every"]);
  if (!is_future(period) || std::holds_alternative<Date>(every.period.value)) {
    place["every"].fail("must be longer than 0");
    return {};
  }
  if (every.roll.value_or(Roll::none) != Roll::none && (!calendar_ || tenor == nullptr)) {
    place["roll"].fail("rolling to business days needs the job's valuation_date, and a tenor in every");
  }
  if ((end - start) / period > 2 * limits::schedule_times) return too_many(place["every"]);
  const bool end_of_month = keeps_month_ends(every, start, end, place["end_of_month"]);
  std::vector<double> times;
  for (std::int64_t i = 1; times.size() < limits::schedule_times; ++i) {
    const double due =
        tenor != nullptr ? after(start, *tenor, i, Roll::none, end_of_month) : start + static_cast<double>(i) * period;
    if (!is_before(due, end)) {
      times.push_back(end);
      return times;
    }
    const double time =
        tenor != nullptr ? after(start, *tenor, i, every.roll.value_or(Roll::following), end_of_month) : due;
    if (is_before(times.empty() ? start : times.back(), time) && is_before(time, end)) times.push_back(time);
  }
  return too_many(place["every"]);
}

std::vector<double> Clock::times(const Schedule& schedule, double start, std::optional<double> default_end,
                                 const Place& place) const {
  if (const auto* list = std::get_if<std::vector<Time>>(&schedule)) return listed(*list, place);
  const auto* count = std::get_if<Count>(&schedule);
  const auto* every = std::get_if<Every>(&schedule);
  const std::optional<Time> given_start = own_start(schedule);
  const std::optional<Time>& given_end = count != nullptr ? count->end : every->end;
  if (given_start) start = years(*given_start, place["start"]);
  const double end = given_end ? years(*given_end, place["end"]) : default_end.value_or(unset);
  if (!given_end && !default_end) place["end"].fail("is required where there is no expiry");
  if (std::isnan(start) || std::isnan(end)) return {};
  if (!is_before(start, end)) {
    place["start"].fail("the schedule starts at {}, which is not before its end, {}{}", describe(start), describe(end),
                        given_start ? "" : "; a trade already running must give start");
    return {};
  }
  return count != nullptr ? counted(count->count, start, end, place["count"]) : periodic(*every, start, end, place);
}

double Clock::after_business_days(double time, int days) const {
  if (days == 0 || !calendar_) return time + days / Calendar::business_days_per_year;
  return calendar_->time(calendar_->add_business_days(calendar_->nearest_day(time), days));
}

int Clock::business_days(double after, double until) const {
  return calendar_->business_days(calendar_->nearest_day(after), calendar_->nearest_day(until));
}

bool Clock::is_month_end(double time) const {
  const std::optional<Date> day = date(time);
  return day && Day(*day) == month_end(*day);
}

bool is_every_day(const Schedule& schedule) {
  const auto* every = std::get_if<Every>(&schedule);
  const auto* tenor = every != nullptr ? std::get_if<Tenor>(&every->period.value) : nullptr;
  return tenor != nullptr && tenor->unit == Unit::days && tenor->count == 1;
}

bool Clock::always_includes_origin(const Schedule& schedule) const {
  if (!is_every_day(schedule)) return false;
  return !calendar_ || std::get<Every>(schedule).roll == Roll::none ||
         calendar_->is_business_day(calendar_->nearest_day(origin()));
}

std::optional<Date> Clock::date(double time) const {
  if (!calendar_) return std::nullopt;
  const Day day = calendar_->nearest_day(time);
  const double early = calendar_->time(day) - time;
  return early >= -time_tolerance && early <= instant + time_tolerance ? std::optional<Date>(day) : std::nullopt;
}

std::string Clock::describe(double time) const {
  const std::optional<Date> day = date(time);
  if (day) return to_string(*day);
  // It may be typed back in as the time of a fixing, so it must be right to the tolerance.
  time += elapsed_;
  const auto is_whole = [&](double per_year) {
    return std::abs(time - std::round(time * per_year) / per_year) < 1e-10;
  };
  if (!calendar_ && !is_whole(1e4) && is_whole(12)) return fmt::format("{}M", std::round(time * 12));
  if (!calendar_ && !is_whole(1e4) && is_whole(365)) return fmt::format("{}D", std::round(time * 365));
  return fmt::format("time {}", std::round(time * 1e10) / 1e10 + 0.0);
}

}  // namespace lockstep
