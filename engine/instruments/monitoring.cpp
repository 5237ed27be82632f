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

}  // namespace

Watch check_monitoring(const Monitoring& monitoring, double expiry, bool past_is_known, TermSheet& sheet,
                       const Place& place) {
  const auto* schedule = std::get_if<Schedule>(&monitoring);
  if (schedule == nullptr) {
    if (!sheet.single_asset()) place.fail("continuous monitoring needs a single asset; give a schedule");
    return {true, {}, expiry, sheet.sound() && (sheet.asset(0).jumps || sheet.asset(0).pays_cash_by(expiry))};
  }
  // On its last day, a schedule that would start today has only its end left.
  const bool last_day = past_is_known && runs_from_today(*schedule) && expiry <= time_tolerance;
  Watch watch = {false, last_day ? std::vector{expiry} : sheet.observations(place, *schedule, expiry), expiry};
  if (past_is_known) std::erase_if(watch.times, is_past);
  return watch;
}

Variable watch_barriers(const Corridor& corridor, const Watch& watch, bool touched, std::optional<double> rebate,
                        PayoffBuilder& payoff) {
  const Variable untouched = payoff.variable(touched ? 0.0 : 1.0);
  const auto survive = [&](Moment& now, Expr chance, std::optional<Expr> interest = {}) {
    if (rebate) now.pay(now[untouched] * (*rebate * (interest ? 1 - chance + *interest : 1 - chance)));
    now[untouched] *= chance;
  };
  const auto inside = [&](Expr level) { return is_inside(level, corridor.lower, corridor.upper); };
  if (touched) return untouched;
  if (!watch.continuous) {
    payoff.on(watch.times, [&](Moment& now) { survive(now, inside(now.level())); });
  } else if (!is_past(watch.end)) {
    payoff.on({0}, [&](Moment& now) { survive(now, inside(now.level()) && inside(now.level_at_spot())); });
    payoff.continuously(watch.end, [&](Moment& now) {
      const LogCorridor barriers(corridor, now);
      Moment::Bridge bridge = now.bridge();
      const Expr middle = (bridge.start + bridge.end) * 0.5;
      bridge.variance = bridge.variance_towards(barriers.nearest(middle) - middle);
      const Expr survival = barriers.survival(bridge.start, bridge.end, bridge.variance);
      const Expr chance =
          watch.has_gaps ? (equal(bridge.after, bridge.end) || barriers.contains(bridge.after)) && survival : survival;
      survive(now, chance, rebate ? std::optional(interest_on_touch(barriers, bridge, survival, now)) : std::nullopt);
    });
  }
  return untouched;
}

}  // namespace lockstep
