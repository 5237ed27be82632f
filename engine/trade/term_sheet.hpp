// What an instrument uses to check its terms and to place them in time.
#pragma once

#include "engine/market/schedules.hpp"
#include "engine/trade/booked_trade.hpp"
#include "engine/trade/trade_market.hpp"

namespace lockstep {

struct Maturity {
  double expiry, payment;
};

// When a trade's life began, if its terms say.
template <class AnyTerms>
std::optional<Time> start_of(const AnyTerms& terms) {
  return terms.start;
}
inline std::optional<Time> start_of(const Autocallable& terms) {
  return terms.start ? terms.start : own_start(terms.observations);
}

inline bool is_date(const std::optional<Time>& time) { return time && std::holds_alternative<Date>(time->value); }

class TermSheet : public TradeMarket {
 public:
  TermSheet(Place place, Schedules& schedules, const TradeMarket& market, const BookedTrade& trade,
            const std::optional<Time>& start, bool has_market)
      : TradeMarket(market),
        place_(std::move(place)),
        schedules_(schedules),
        clock_(schedules.clock(calendar_currencies())),
        trade_(trade),
        has_market_(has_market) {
    if (start) start_ = clock().years(*start, place_["start"]);
  }

  const Clock& clock() const { return clock_; }  // with the holidays of its own currency and its assets'
  u32 currency() const { return underlying().measure.currency; }
  std::optional<Price> fx_from(u32 other) const { return underlying().fx(other, currency(), market()); }
  std::optional<ShortRate> short_rate(u32 of) const { return underlying().short_rate(of, market()); }

  const Place& place() const { return place_; }
  Place operator[](std::string_view key) const { return place_[key]; }
  const Sampling& sampling() const { return trade_.sampling; }
  std::optional<double> start() const { return start_; }
  double start_or_origin() const { return start_.value_or(clock().origin()); }
  bool is_gone(double time) const { return clock().is_gone(time); }

  // Whether its terms must agree with the fixings. Once the clock has been advanced, they have already been seen to.
  bool checks_past() const { return sound() && clock().elapsed() == 0; }

  // Whether the schedule starts today only because nothing says when it did.
  bool lacks_start(const Schedule& schedule) const {
    return !start_ && !std::holds_alternative<std::vector<Time>>(schedule) && !own_start(schedule);
  }

  // Whether it also ends at the expiry, and that has come, so that it has no length left.
  bool has_run_out(const Schedule& schedule, double expiry) const {
    const auto has_end = [](const auto& form) {
      if constexpr (requires { form.end; }) return form.end.has_value();
      return true;
    };
    return !is_before(clock().origin(), expiry) && lacks_start(schedule) && !std::visit(has_end, schedule);
  }

  // Whether the payoff can be built: no fault has been found in the trade or in its market.
  bool sound() const { return has_market_ && place_.faults().empty(); }

  // Calls record(landmarks) if a report wants them. The terms must be sound.
  template <class Record>
  void mark(const Record& record) const {
    if (trade_.landmarks != nullptr) record(*trade_.landmarks);
  }
  void mark_level(std::string_view name, double level) const {
    mark([&](Landmarks& marks) { marks.add_level(name, level); });
  }
  void mark_dates(std::string_view name, const std::vector<double>& times) const {
    mark([&](Landmarks& marks) { marks.add_dates(name, times); });
  }

  // Calls record(replication) if the trade's exposure is wanted. The terms must be sound.
  template <class Record>
  void replicate(const Record& record) const {
    if (trade_.replication) record(*trade_.replication);
  }

  // Warns of a share of 1 that is so large that it may be in percent, or an amount.
  void doubt_share(const Place& place, double share, double largest) const {
    if (abs(share) > largest) warn(place, percent_doubt(share));
  }

  // Likewise of a strike or a barrier that looks like a share where an amount is needed, or the other way round.
  void doubt_level(const Place& place, double level) const {
    if (!sound() || is_spread() || underlying().assets.empty()) return;
    const double today = level_at_spots();
    if (has_initial() && level < 1e5 * today) doubt_share(place, level, 10 * max(today, 1.0));
    if (!has_initial() && level >= 0.2 && level <= 5 && today > 20 * level) {
      warn(place, fmt::format("is {}, and the underlying is at {:.6g}; a share of a level needs the key initial",
                              shown(level), today));
    }
  }

  // Likewise of a plain number of years that may be meant in days.
  void doubt_years(const Place& place, const std::optional<Time>& time) const {
    const double* years = time ? std::get_if<double>(&time->value) : nullptr;
    if (years != nullptr && *years >= 30)
      warn(place, fmt::format("is {0} years away; {0} days are written {0}D, and years {0}Y", shown(*years)));
  }

  const std::vector<std::string>& warnings() const { return warnings_; }

  Maturity maturity(const Time& expiry, const std::optional<Time>& payment) const {
    const double expires = clock().years(expiry, place_["expiry"]);
    const double pays = payment ? clock().years(*payment, place_["payment"]) : expires;
    if (is_before(pays, expires)) place_["payment"].fail("{} is before the expiry", clock().describe(pays));
    if (start_ && is_before(expires, *start_))
      place_["start"].fail("{} is after the expiry", clock().describe(*start_));
    doubt_years(place_["expiry"], expiry);
    doubt_years(place_["payment"], payment);
    return {expires, pays};
  }

  // The time at which a strike or a first return is set.
  double first_time(double expiry) const {
    const double years = start_or_origin();
    if (expiry - years <= time_tolerance) place_["start"].fail("{} is not before the expiry", clock().describe(years));
    return years;
  }

  // The times of a schedule that may not go past `expiry`.
  std::vector<double> observations(const Place& place, const Schedule& schedule, std::optional<double> expiry) {
    std::vector<double> times = schedules_.times(clock(), schedule, start_or_origin(), expiry, place);
    if (!times.empty() && expiry && is_before(*expiry, times.back())) {
      place.fail("{} is after the expiry", clock().describe(times.back()));
    }
    return times;
  }

  // Those of a leg, on its own currency's business days.
  std::vector<double> leg_times(const Place& place, const Schedule& schedule, u32 leg_currency) {
    return schedules_.times(market().currency(leg_currency).clock, schedule, start_or_origin(), std::nullopt, place);
  }

  // The ends of periods, of which the first runs from the start.
  std::vector<double> period_ends(const Place& place, const Schedule& schedule, double expiry) {
    const double start = start_or_origin();
    std::vector<double> times = observations(place, schedule, expiry);
    if (!times.empty() && times.front() - start <= time_tolerance) {
      place.fail("{} is not after the start, {}", clock().describe(times.front()), clock().describe(start));
    }
    return times;
  }

  void warn(const Place& place, const std::string& text) const {
    const std::string& path = place.path();
    if (warnings_.size() < limits::trade_faults)
      warnings_.push_back(path.substr(place_.path().size() + 1) + ' ' + text);
  }

 private:
  std::vector<u32> calendar_currencies() const { return currencies_of(currency(), underlying().assets, market()); }

  Place place_;
  Schedules& schedules_;
  const Clock& clock_;
  const BookedTrade& trade_;
  std::optional<double> start_;
  bool has_market_;
  mutable std::vector<std::string> warnings_;  // kept aside, as the faults are
};

}  // namespace lockstep
