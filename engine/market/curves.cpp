// Pillars, and their order.
#include "engine/market/curves.hpp"

#include <algorithm>
#include <cmath>

namespace lockstep {
namespace {

// The curve holds the squares of vols, and other quotes as they are.
Curve check_curve(const TermStructure& quotes, Range range, const Clock& clock, const Place& place) {
  const auto average = [&](double quote) { return range == &Place::vol ? quote * quote : quote; };
  if (const auto* flat = std::get_if<double>(&quotes)) return Curve(average((place.*range)(*flat)));
  std::vector<Curve::Pillar> pillars;
  for (const auto& [time, quote] : check_pillars(std::get<std::vector<Dated>>(quotes), range, clock, place))
    pillars.push_back({time, average(quote)});
  return pillars.empty() ? Curve() : Curve(std::move(pillars));
}

}  // namespace

std::vector<TimedValue> check_dated(const std::vector<Dated>& dated, Range range, const Clock& clock,
                                    const Place& place) {
  std::vector<TimedValue> values;
  for (const Dated& entry : dated) {
    const Place at = place[to_string(entry.time)];
    const double time = clock.years(entry.time, at);
    if (!std::isnan(time)) values.push_back({time, (at.*range)(entry.value)});
  }
  std::stable_sort(values.begin(), values.end(), [](TimedValue a, TimedValue b) { return a.time < b.time; });
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (!is_before(values[i - 1].time, values[i].time)) place.fail("{} is given twice", clock.describe(values[i].time));
  }
  return values;
}

std::vector<TimedValue> check_pillars(const std::vector<Dated>& dated, Range range, const Clock& clock,
                                      const Place& place) {
  if (dated.empty()) place.fail("a curve needs at least one pillar");
  std::vector<TimedValue> pillars = check_dated(dated, range, clock, place);
  for (const auto [time, value] : pillars) {
    if (!is_future(time)) place.fail("pillars must lie after today, and {} does not", clock.describe(time));
  }
  return pillars;
}

std::optional<double> value_on(std::span<const TimedValue> dated, double time) {
  const auto found = std::ranges::partition_point(dated, [&](TimedValue one) { return is_before(one.time, time); });
  return found != dated.end() && !is_before(time, found->time) ? std::optional(found->value) : std::nullopt;
}

Curve check_rates(const TermStructure& rates, const Clock& clock, const Place& place) {
  return check_curve(rates, &Place::rate, clock, place);
}

Curve check_variance(const TermStructure& vols, const Clock& clock, const Place& place) {
  Curve variance = check_curve(vols, &Place::vol, clock, place);
  const std::span<const Curve::Pillar> pillars = variance.pillars();
  for (std::size_t i = 1; i < pillars.size(); ++i) {
    const auto [early, late] = std::pair(pillars[i - 1], pillars[i]);
    if (late.average * late.time < early.average * early.time * (1 - 1e-12)) {
      place.fail("calendar arbitrage: vol^2 x time falls between {} and {}", clock.describe(early.time),
                 clock.describe(late.time));
    }
  }
  return variance;
}

}  // namespace lockstep
