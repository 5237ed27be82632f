// What an instrument uses to check its terms and to place them in time.
#pragma once

#include "engine/job/sampling.hpp"
#include "engine/job/schedules.hpp"
#include "engine/job/trade_market.hpp"

namespace lockstep {

struct Maturity {
  double expiry, payment;
};

// Whether the schedule gives neither its start nor its end.
inline bool runs_from_today(const Schedule& schedule) {
  return std::visit(
      [](const auto& form) {
        if constexpr (requires { form.start; }) return !form.start && !form.end;
        return false;
      },
      schedule);
}

class TermSheet : public TradeMarket {
 public:
  TermSheet(Place place, Schedules& schedules, const TradeMarket& market, const Sampling& sampling, bool has_market)
      : TradeMarket(market),
        place_(std::move(place)),
        schedules_(schedules),
        sampling_(sampling),
        has_market_(has_market) {}

  Place operator[](std::string_view key) const { return place_[key]; }
  const Sampling& sampling() const { return sampling_; }

  // Whether the payoff can be built: no fault has been found in the trade or in its market.
  bool sound() const { return has_market_ && place_.faults().empty(); }

  // Warns of a share of 1 that is so large that it may be in percent, or an amount.
  void doubt_share(const Place& place, double share, double largest) const {
    if (abs(share) > largest) warn(place, percent_doubt(share));
  }

  // Likewise of a strike or a barrier that looks like a share where an amount is needed, or the other way round.
  void doubt_level(const Place& place, double level) const {
    if (!sound() || is_spread() || exposure().assets.empty()) return;
    const double today = level_at_spots();
    if (has_initial() && level < 1e5 * today) doubt_share(place, level, 10 * max(today, 1.0));
    if (!has_initial() && level >= 0.2 && level <= 5 && today > 20 * level) {
      warn(place, fmt::format("is {}, and the underlying is at {:.6g}; a share of a level needs the key initial", level,
                              today));
    }
  }

  const std::vector<std::string>& warnings() const { return warnings_; }

  Maturity maturity(const Time& expiry, const std::optional<Time>& payment) const {
    const double expires = clock().years(expiry, place_["expiry"]);
    const double pays = payment ? clock().years(*payment, place_["payment"]) : expires;
    if (is_before(pays, expires)) place_["payment"].fail("{} is before the expiry", clock().describe(pays));
    return {expires, pays};
  }

  // The time at which a strike or a first return is set.
  double start(const Time& time, double expiry) const {
    const double years = clock().years(time, place_["start"]);
    if (expiry - years <= time_tolerance) place_["start"].fail("{} is not before the expiry", clock().describe(years));
    return years;
  }

  // The times of a schedule that may not go past `expiry`.
  std::vector<double> observations(const Place& place, const Schedule& schedule, std::optional<double> expiry,
                                   double start = 0) {
    std::vector<double> times = schedules_.times(schedule, start, expiry, place);
    if (!times.empty() && expiry && is_before(*expiry, times.back())) {
      place.fail("{} is after the expiry", clock().describe(times.back()));
    }
    return times;
  }

  // The ends of periods, of which the first runs from `start`.
  std::vector<double> period_ends(const Place& place, const Schedule& schedule, double expiry, double start) {
    std::vector<double> times = observations(place, schedule, expiry, start);
    if (!times.empty() && times.front() - start <= time_tolerance) {
      place.fail("{} is not after the start, {}", clock().describe(times.front()), clock().describe(start));
    }
    return times;
  }

 private:
  void warn(const Place& place, const std::string& text) const {
    const std::string& path = place.path();
    if (warnings_.size() < limits::trade_faults)
      warnings_.push_back(path.substr(place_.path().size() + 1) + ' ' + text);
  }

  Place place_;
  Schedules& schedules_;
  const Sampling& sampling_;
  bool has_market_;
  mutable std::vector<std::string> warnings_;  // kept aside, as the faults are
};

}  // namespace lockstep
