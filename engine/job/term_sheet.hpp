// What an instrument uses to check its terms and to place them in time.
#pragma once

#include <algorithm>

#include "engine/job/schedules.hpp"
#include "engine/job/underlying.hpp"

namespace lockstep {

struct Maturity {
  double expiry, payment;
};

class TermSheet {
 public:
  TermSheet(Place place, Schedules& schedules, const MarketData& market, const Exposure& exposure, bool has_market)
      : place_(std::move(place)),
        schedules_(schedules),
        market_(market),
        exposure_(exposure),
        has_market_(has_market) {}

  Place operator[](std::string_view key) const { return place_[key]; }
  const Clock& clock() const { return market_.clock; }
  const MarketData& market() const { return market_; }
  const Exposure& exposure() const { return exposure_; }
  bool single_asset() const { return exposure_.level.kind == Level::Kind::single; }

  bool has_initial() const { return !exposure_.level.initials.empty() || exposure_.assets.empty(); }
  bool is_spread() const {
    const std::vector<Level::Part>& parts = exposure_.level.parts;
    return std::any_of(parts.begin(), parts.end(), [](const Level::Part& part) { return part.weight.value_or(1) < 0; });
  }

  const AssetData& asset(u32 position) const { return market_.assets[exposure_.assets[position]]; }

  // The level at a time up to today, unless a fixing is missing.
  std::optional<double> level_seen(double time) const {
    bool is_known = true;
    const auto price = [&](u32 position) {
      const std::optional<double> seen = asset(position).observed(time);
      is_known = is_known && seen;
      return seen.value_or(0);
    };
    const Expr level = exposure_.level.of(price, [](u32) { return 1.0; });
    return is_known ? level.number() : std::nullopt;
  }

  // Whether the payoff can be built: no fault has been found in the trade or in its market.
  bool sound() const { return has_market_ && place_.faults().empty(); }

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
  Place place_;
  Schedules& schedules_;
  const MarketData& market_;
  const Exposure& exposure_;
  bool has_market_;
};

}  // namespace lockstep
