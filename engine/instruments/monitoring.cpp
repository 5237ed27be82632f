// Barriers between the points of a path, by Brownian bridge (Glasserman 2004, section 6.4).
#include "engine/instruments/monitoring.hpp"

namespace lockstep {
namespace {

// Touching is not inside.
Expr is_inside(Expr x, std::optional<Expr> lower, std::optional<Expr> upper) {
  if (lower && upper) return x > *lower && x < *upper;
  return lower ? x > *lower : x < *upper;
}

// The barriers as log returns.
class LogCorridor {
 public:
  LogCorridor(const Corridor& corridor, Moment& now) {
    if (corridor.lower) lower_ = now.log_return_at(*corridor.lower);
    if (corridor.upper) upper_ = now.log_return_at(*corridor.upper);
  }

  Expr contains(Expr x) const { return is_inside(x, lower_, upper_); }

  Expr survival(Expr start, Expr end, Expr variance) const {
    if (!upper_) return barrier_survival(start - *lower_, end - *lower_, variance);
    if (!lower_) return barrier_survival(*upper_ - start, *upper_ - end, variance);
    const Expr scale = 1 / (*upper_ - *lower_);
    return corridor_survival((start - *lower_) * scale, (end - *lower_) * scale, variance * (scale * scale));
  }

  Expr nearest(Expr x) const {
    return lower_ && upper_ ? select(x - *lower_ < *upper_ - x, *lower_, *upper_) : lower_ ? *lower_ : *upper_;
  }

  // The barrier that a straight line from `start` to `end` heads for.
  Expr ahead(Expr start, Expr end) const {
    return lower_ && upper_ ? select(end < start, *lower_, *upper_) : lower_ ? *lower_ : *upper_;
  }

 private:
  std::optional<Expr> lower_, upper_;
};

// The interest that 1 earns from a touch within the step to the step's end, on average over the bridge.
//
// With f the step's interest and u the share of it gone, that is the integral of f exp(f (1 - u)) P(touched by u).
// One uniform u, and the bridge's point there, estimate it without bias.
Expr interest_on_touch(const LogCorridor& corridor, const Moment::Bridge& bridge, Expr survival, Moment& now) {
  const Expr f = now.interest();
  const Expr move = bridge.end - bridge.start;
  const Expr u = normal_cdf(now.draw());
  const Expr point = bridge.start + u * move + sqrt(u * (1 - u) * bridge.variance) * now.draw();
  const Expr sampled = f * exp(f * (1 - u)) * (1 - corridor.survival(bridge.start, point, u * bridge.variance));
  // With no variance, the moment of the touch is known.
  const Expr left = min(max((bridge.end - corridor.ahead(bridge.start, bridge.end)) / move, 0), 1);
  return select(bridge.variance > 0, sampled, select(survival, 0, exp(f * left) - 1));
}

Watch watch_continuously(const Continuous& window, double expiry, bool past_is_known, const TermSheet& sheet,
                         const Place& place) {
  const Clock& clock = sheet.clock();
  const double start = window.start ? clock.years(*window.start, place["start"]) : sheet.start_or_origin();
  const double end = window.end ? clock.years(*window.end, place["end"]) : expiry;
  const bool lacks_start = !window.start && !sheet.start();
  if (is_before(expiry, end)) place["end"].fail("{} is after the expiry", clock.describe(end));
  if ((window.start || window.end) && !lacks_start && end - start <= time_tolerance) {
    place[window.start ? "start" : "end"].fail("the window from {} to {} is empty", clock.describe(start),
                                               clock.describe(end));
  }
  if (lacks_start && window.end && clock.is_gone(end) && !past_is_known)
    place["start"].fail("is required, since the window ended at {}", clock.describe(end));
  Watch watch = {.continuous = true,
                 .times = {},
                 .end = end,
                 .start = max(start, 0.0),
                 .ends_early = is_before(end, expiry),
                 .lacks_start = lacks_start};
  if (!sheet.sound()) return watch;
  watch.has_gaps = sheet.any_asset([&](const AssetData& asset) { return asset.jumps || asset.pays_cash_by(end); });
  if (!is_past(start)) return watch;
  for (const PastLevel& level : past_levels(sheet, start, end))
    past_is_known&& clock.is_gone(level.time) ? watch.past.push_back(level) : watch.times.push_back(level.time);
  return watch;
}

Watch watch_on(const Schedule& schedule, double expiry, bool past_is_known, TermSheet& sheet, const Place& place) {
  Watch watch = {.times = {expiry}, .end = expiry, .lacks_start = sheet.lacks_start(schedule)};
  if (!past_is_known || !sheet.has_run_out(schedule, expiry)) watch.times = sheet.observations(place, schedule, expiry);
  if (!past_is_known || !sheet.sound()) return watch;
  const auto first = std::ranges::find_if_not(watch.times, [&](double time) { return sheet.is_gone(time); });
  std::transform(watch.times.begin(), first, std::back_inserter(watch.past),
                 [&](double time) { return past_level(time, sheet); });
  watch.times.erase(watch.times.begin(), first);
  const auto is_exact = [](const PastLevel& level) { return level.lowest == level.highest; };
  watch.has_whole_past = !watch.lacks_start && !watch.past.empty() && std::ranges::all_of(watch.past, is_exact);
  // The trade is running, so a daily schedule has not started today.
  if (watch.lacks_start && sheet.clock().always_includes_origin(schedule) && !watch.times.empty() &&
      is_before(sheet.clock().origin(), watch.times.front())) {
    watch.times.insert(watch.times.begin(), sheet.clock().origin());
  }
  return watch;
}

}  // namespace

void add_certain_past(const Monitoring& monitoring, double since, const TermSheet& sheet, Watch& watch) {
  const auto* schedule = std::get_if<Schedule>(&monitoring);
  if (watch.lacks_start && sheet.sound() && (schedule == nullptr || is_every_day(*schedule)))
    watch.past = past_levels(sheet, since, watch.end);
}

Watch check_monitoring(const Monitoring& monitoring, double expiry, bool past_is_known, TermSheet& sheet,
                       const Place& place) {
  const auto* schedule = std::get_if<Schedule>(&monitoring);
  if (schedule != nullptr) return watch_on(*schedule, expiry, past_is_known, sheet, place);
  if (!sheet.single_asset()) place.fail("continuous monitoring needs a single asset; give a schedule");
  Watch watch = watch_continuously(std::get<Continuous>(monitoring), expiry, past_is_known, sheet, place);
  if (past_is_known) add_certain_past(monitoring, watch.end, sheet, watch);
  return watch;
}

void check_touches(const Corridor& corridor, const Watch& watch, std::optional<bool> touched, const Time& expiry,
                   const TermSheet& sheet, const Place& place) {
  if (!sheet.checks_past()) return;
  const auto touches = [&](const PastLevel& level) { return corridor.is_touched_by(level); };
  if (!touched) return watch.lacks_start ? require_start(expiry, sheet, touches, "touched") : void();
  if (*touched && watch.continuous && is_future(watch.start))
    return place.fail("is true, but the watch does not begin until {}", sheet.clock().describe(watch.start));
  const auto first = std::ranges::find_if(watch.past, touches);
  if (!*touched && first != watch.past.end()) {
    place.fail("is false, but {} touches the barrier; correct one, or leave touched out",
               describe_fixing(first->time, sheet));
  } else if (*touched && first == watch.past.end() && watch.has_whole_past && !touches(past_level(0, sheet))) {
    place.fail("is true, but every date that was watched has a fixing, and none touches the barrier up to {}",
               describe_fixing(watch.past.back().time, sheet));
  }
}

Corridor check_corridor(const Corridor& corridor, const TermSheet& sheet) {
  const auto& [lower, upper] = corridor;
  if (lower) check_level(*lower, sheet, sheet["lower"]);
  if (upper) check_level(*upper, sheet, sheet["upper"]);
  if (!lower && !upper) sheet["lower"].fail("a barrier needs lower, upper or both");
  if (lower && upper && *lower >= *upper) sheet["upper"].fail("must be above lower");
  return corridor;
}

Variable watch_barriers(const Corridor& corridor, const Watch& watch, bool touched, const OnTouch& on_touch,
                        PayoffBuilder& payoff) {
  const std::optional<double>& rebate = on_touch.rebate;
  const Variable untouched = payoff.variable(touched ? 0.0 : 1.0);
  const auto survive = [&](Moment& now, Expr chance, std::optional<Expr> interest = {}) {
    if (rebate) now.pay(now[untouched] * (*rebate * (interest ? 1 - chance + *interest : 1 - chance)));
    now[untouched] *= chance;
  };
  const auto inside = [&](Expr level) { return is_inside(level, corridor.lower, corridor.upper); };
  const auto look = [&](Moment& now, Expr is_safe) {
    if (on_touch.just_before) on_touch.just_before(now, now[untouched] * (1 - is_safe), now.level());
    survive(now, is_safe);
  };
  if (touched) return untouched;
  payoff.on(watch.times, [&](Moment& now) { look(now, inside(now.level())); });
  if (!watch.continuous || is_past(watch.end)) return untouched;
  const bool waits = is_future(watch.start);
  payoff.mark_survival(untouched);
  payoff.on({watch.start}, [&](Moment& now) {
    look(now, waits ? inside(now.level()) : inside(now.level()) && inside(now.level_at_spot()));
  });
  payoff.continuously(watch.end, [&](Moment& now) {
    const LogCorridor barriers(corridor, now);
    Moment::Bridge bridge = now.bridge();
    const Expr middle = (bridge.start + bridge.end) * 0.5;
    bridge.variance = bridge.variance_towards(barriers.nearest(middle) - middle);
    const Expr survival = barriers.survival(bridge.start, bridge.end, bridge.variance);
    const Expr chance =
        watch.has_gaps ? (equal(bridge.after, bridge.end) || barriers.contains(bridge.after)) && survival : survival;
    Expr is_on = waits ? now.time() > watch.start + time_tolerance : 1;
    if (watch.ends_early) is_on = is_on && now.time() <= watch.end + time_tolerance;
    if (on_touch.just_before)
      on_touch.just_before(now, is_on && now[untouched] * (1 - survival), now.level_at(barriers.nearest(middle)));
    survive(now, select(is_on, chance, 1),
            rebate ? std::optional(is_on && interest_on_touch(barriers, bridge, survival, now)) : std::nullopt);
  });
  return untouched;
}

// It compares log odds, so that a chance of 0 or 1 is nowhere near a tie.
void draw_touches(Variable untouched, const Watch& watch, std::vector<double> dates, const TermSheet& sheet,
                  PayoffBuilder& payoff) {
  if (!watch.continuous || !is_future(watch.end)) return;
  sheet.mark([](Landmarks& marks) { marks.is_weighted = false; });
  std::erase_if(dates, [&](double date) { return !is_before(watch.start, date); });
  const auto log_odds = [](Expr chance) { return log(chance / (1 - chance)); };
  payoff.on(std::move(dates),
            [&](Moment& now) { now[untouched] = log_odds(normal_cdf(now.draw())) < log_odds(now[untouched]); });
}

}  // namespace lockstep
