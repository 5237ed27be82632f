// A step's extreme is drawn from its bridge, and the past is read from the fixings that are there.
#include "engine/instruments/extremes.hpp"

#include "models/common/merge_times.hpp"

namespace lockstep {

// Exactly, by inversion (Glasserman 2004, section 6.4).
Expr extreme_of_step(Moment& now, u32 asset, double side) {
  const Moment::Bridge bridge = now.bridge(asset);
  const Expr half_move = (bridge.end - bridge.start) * 0.5;
  const Expr depth = -0.5 * log(normal_cdf(now.draw()));
  const auto height = [&](Expr variance) { return side * sqrt(half_move * half_move + variance * depth); };
  const Expr peak = bridge.start + half_move + height(bridge.variance_towards(height(bridge.variance)));
  return further(side, peak, bridge.after);
}

void ScriptExtremes::add(std::size_t event, u32 asset, int side, std::optional<double> start,
                         const std::vector<double>& times, const TermSheet& sheet, PayoffBuilder& payoff) {
  if (extremes_.contains({event, asset, side})) return;
  const Variable so_far = payoff.variable(-side * infinity());
  const double first = min(start.value_or(sheet.clock().origin()), times.front());
  extremes_[{event, asset, side}] = {so_far, first, times.back()};
  if (is_future(first)) return;

  const Level::Part part = sheet.underlying().level.price(asset);
  const double at_first = sheet.price_seen(part, first).value_or(-side * infinity());
  std::vector<double> fixed;
  for (const TimedValue fixing : sheet.asset(part.asset).fixings) {
    const double time = fixing.time;
    const std::optional<double> price = sheet.price_seen(part, time);
    if (!price) continue;
    if (!is_before(time, first) && !is_before(min(times.back(), 0.0), time)) fixed.push_back(time);
    const bool is_beyond = side * *price > side * at_first;
    if (!start && is_before(time, first) && is_beyond) in_doubt_ = min(in_doubt_.value_or(time), time);
  }
  const double on_the_way = max(first, sheet.clock().origin());
  if (is_past(on_the_way) && !is_before(times.back(), on_the_way)) merge(fixed, std::array{on_the_way});
  payoff.on(std::move(fixed), [&](Moment& now) { now[so_far] = further(side, now[so_far], now.price(asset)); });
}

void ScriptExtremes::watch(PayoffBuilder& payoff) const {
  double end = 0;
  for (const auto& [key, extreme] : extremes_) end = max(end, extreme.end);
  if (!is_future(end)) return;
  std::map<std::pair<u32, int>, Expr> drawn;
  payoff.continuously(end, [&](Moment& now) {
    for (const auto& [key, extreme] : extremes_) {
      const auto [event, asset, side] = key;
      if (!is_future(extreme.end)) continue;
      if (!drawn.contains({asset, side}))
        drawn.emplace(std::pair(asset, side), now.price_at(asset, extreme_of_step(now, asset, side)));
      now[extreme.so_far] = further(side, now[extreme.so_far], drawn.at({asset, side}));
    }
  });
  for (const auto& entry : extremes_) {
    if (is_future(entry.second.start))
      payoff.on({entry.second.start}, [&](Moment& now) { now[entry.second.so_far] = now.price(get<1>(entry.first)); });
  }
  if (drawn.size() > 1) payoff.mark_joint_extremes();
}

Expr ScriptExtremes::read(std::size_t event, u32 asset, int side, Moment& now) const {
  return further(side, now[extremes_.at({event, asset, side}).so_far], now.price(asset));
}

void ScriptExtremes::restart(std::size_t event, Moment& now) const {
  for (auto next = extremes_.lower_bound({event, 0, -1}); next != extremes_.end() && get<0>(next->first) == event;
       ++next)
    now[next->second.so_far] = now.price(get<1>(next->first));
}

}  // namespace lockstep
