// What an instrument uses to check its terms and to place them in time.
#pragma once

#include "engine/job/clock.hpp"

namespace lockstep {

struct Maturity {
  double expiry, payment;
};

class TermSheet {
 public:
  TermSheet(Place place, const Clock& clock, bool single_asset, bool has_market)
      : place_(std::move(place)), clock_(clock), single_asset_(single_asset), has_market_(has_market) {}

  Place operator[](std::string_view key) const { return place_[key]; }
  const Clock& clock() const { return clock_; }
  bool single_asset() const { return single_asset_; }

  // Whether the payoff can be built: no fault has been found in the trade or in its market.
  bool sound() const { return has_market_ && place_.faults().empty(); }

  Maturity maturity(const Time& expiry, const std::optional<Time>& payment) const {
    const double expires = clock_.years(expiry, place_["expiry"]);
    const double pays = payment ? clock_.years(*payment, place_["payment"]) : expires;
    if (is_before(pays, expires)) place_["payment"].fail("{} is before the expiry", clock_.describe(pays));
    return {expires, pays};
  }

  // The times of a schedule that may not go past `expiry`.
  std::vector<double> observations(const Place& place, const Schedule& schedule, double expiry, double start = 0) {
    std::vector<double> times = clock_.times(schedule, start, expiry, place);
    if (!times.empty() && is_before(expiry, times.back())) {
      place.fail("{} is after the expiry", clock_.describe(times.back()));
    }
    times_made_ += times.size();
    return times;
  }

  std::size_t times_made() const { return times_made_; }

 private:
  Place place_;
  const Clock& clock_;
  bool single_asset_;
  bool has_market_;
  std::size_t times_made_ = 0;
};

}  // namespace lockstep
