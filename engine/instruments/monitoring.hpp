// Watches a level for a touch of a barrier, on a schedule or continuously.
#pragma once

#include "engine/instruments/past.hpp"

namespace lockstep {

template <>
inline constexpr auto keywords<Barrier::Knock> = std::array{"in", "out"};
template <>
inline constexpr auto keywords<Barrier::RebatePaid> = std::array{"at_hit", "at_expiry"};

// The times at which a level is watched.
struct Watch {
  bool continuous = false;
  std::vector<double> times;  // of a schedule; if continuous, those of the past fixings that it reads
  double end = 0;
  double start = 0;         // if continuous; today at the earliest
  bool ends_early = false;  // if continuous; the trade goes on after `end`
  bool has_gaps = false;    // the price may jump, or drop by a dividend

  // What the job says of its past.
  bool lacks_start = false;
  std::vector<PastLevel> past = {};  // that it watched, where `touched` or `extreme` stands in for them
  bool has_whole_past = false;       // it watched nothing else before today

  void add_to(Landmarks& marks) const {
    marks.has_bridge = continuous;
    if (!continuous) marks.add_dates("monitoring", times);
    if (continuous && (ends_early || is_future(start))) marks.add_dates("window", {start, end});
  }
};

// Adds to the past of a watch with no start what it must have seen, given that the trade was running at `since`.
void add_certain_past(const Monitoring& monitoring, double since, const TermSheet& sheet, Watch& watch);

// With `past_is_known`, times that are gone are left out, so that they need no fixings.
Watch check_monitoring(const Monitoring& monitoring, double expiry, bool past_is_known, TermSheet& sheet,
                       const Place& place);

struct Corridor {
  std::optional<double> lower, upper;

  bool is_touched_by(const PastLevel& level) const {
    return (lower && level.highest <= *lower + level_tolerance * abs(*lower)) ||
           (upper && level.lowest >= *upper - level_tolerance * abs(*upper));
  }
};

// Fails a trade whose fixings contradict `touched`, which stands at `place`, or show a touch that may count.
void check_touches(const Corridor& corridor, const Watch& watch, std::optional<bool> touched, const Time& expiry,
                   const TermSheet& sheet, const Place& place);

// Under the keys `lower` and `upper`.
Corridor check_corridor(const Corridor& corridor, const TermSheet& sheet);

// The monitoring and the past of a barrier or a touch. Its barriers become landmarks.
template <class KnockTerms>
Watch check_watch(const KnockTerms& terms, const Corridor& corridor, double expiry, TermSheet& sheet) {
  Watch watch = check_monitoring(terms.monitoring, expiry, terms.touched.has_value(), sheet, sheet["monitoring"]);
  check_touches(corridor, watch, terms.touched, terms.expiry, sheet, sheet["touched"]);
  if (!sheet.sound()) return watch;
  sheet.mark([&](Landmarks& marks) {
    watch.add_to(marks);
    for (const std::optional<double>& level : {corridor.lower, corridor.upper}) {
      const bool knocks_in = terms.knock == Barrier::Knock::in;
      if (level) marks.add_barrier(knocks_in ? "knock-in" : "knock-out", *level, terms.touched.value_or(false));
    }
  });
  return watch;
}

// What happens at the moment of a touch.
struct OnTouch {
  std::optional<double> rebate = {};
  // Called with the chance of a touch now, and the level just before it. A jump or a dividend gives no such warning.
  std::function<void(Moment&, Expr chance, Expr level)> just_before = {};
};

// Returns a variable that holds the chance that no barrier has been touched, given the path's points. On a schedule
// that is 0 or 1.
Variable watch_barriers(const Corridor& corridor, const Watch& watch, bool touched, const OnTouch& on_touch,
                        PayoffBuilder& payoff);

// Whoever decides on those dates knows whether it has been touched, so there the chance is drawn as 0 or 1.
void draw_touches(Variable untouched, const Watch& watch, std::vector<double> dates, const TermSheet& sheet,
                  PayoffBuilder& payoff);

}  // namespace lockstep
