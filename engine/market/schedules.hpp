// Makes the schedules of a job, counts their times, and remembers recent ones, which a book repeats many times over.
#pragma once

#include <unordered_map>

#include "engine/market/market_data.hpp"

namespace lockstep {

class Schedules {
 public:
  explicit Schedules(const MarketData& market) : market_(market) {}

  // A business day is one in all of these currencies, which are in order.
  const Clock& clock(const std::vector<u32>& currencies) {
    const Clock& first = market_.currency(currencies.front()).clock;
    if (currencies.size() == 1 || !first.has_dates()) return first;
    if (const auto found = joint_.find(currencies); found != joint_.end()) return found->second;
    Calendar calendar = *first.calendar();
    for (const u32 other : std::span(currencies).subspan(1))
      calendar.add_holidays_of(*market_.currency(other).clock.calendar());
    return joint_.emplace(currencies, Clock(std::move(calendar)).advanced(first.elapsed())).first->second;
  }

  std::size_t times_made() const { return times_made_; }

  // As Clock::times, for one of its clocks.
  std::vector<double> times(const Clock& clock, const Schedule& schedule, double start, std::optional<double> end,
                            const Place& place) {
    const auto* every = std::get_if<Every>(&schedule);
    if (every == nullptr) return counted(clock.times(schedule, start, end, place));
    const auto spelt = [](const std::optional<Time>& time) { return time ? to_string(*time) : ""; };
    const std::string key =
        fmt::format("{} {} {} {} {} {} {} {}", fmt::ptr(&clock), spelt(every->period), spelt(every->start),
                    spelt(every->end), every->roll ? static_cast<int>(*every->roll) : -1,
                    every->end_of_month ? int{*every->end_of_month} : -1, start, spelt(end));
    if (const auto found = recent_.find(key); found != recent_.end()) return counted(found->second);
    std::vector<double> times = clock.times(schedule, start, end, place);
    if (recent_.size() == most_remembered) recent_.clear();
    if (place.faults().empty()) recent_.emplace(key, times);
    return counted(std::move(times));
  }

 private:
  static constexpr std::size_t most_remembered = 128;

  std::vector<double> counted(std::vector<double> times) {
    times_made_ += times.size();
    return times;
  }

  const MarketData& market_;
  std::map<std::vector<u32>, Clock> joint_;
  std::unordered_map<std::string, std::vector<double>> recent_;
  std::size_t times_made_ = 0;
};

}  // namespace lockstep
