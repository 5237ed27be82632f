// Checks the market.
#include "engine/job/market_data.hpp"

#include <algorithm>
#include <cmath>

namespace lockstep {
namespace {

using Range = double (Place::*)(double) const;

// In order of time, without those whose time is faulty.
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

// The curve holds the squares of vols, and other quotes as they are.
Curve check_curve(const TermStructure& quotes, Range range, const Clock& clock, const Place& place) {
  const auto average = [&](double quote) { return range == &Place::vol ? quote * quote : quote; };
  if (const auto* flat = std::get_if<double>(&quotes)) return Curve(average((place.*range)(*flat)));
  const auto& dated = std::get<std::vector<Dated>>(quotes);
  if (dated.empty()) place.fail("a curve needs at least one pillar");
  std::vector<Curve::Pillar> pillars;
  for (const auto& [time, quote] : check_dated(dated, range, clock, place)) {
    if (!is_future(time)) place.fail("pillars must lie after today, and {} does not", clock.describe(time));
    pillars.push_back({time, average(quote)});
  }
  return pillars.empty() ? Curve() : Curve(std::move(pillars));
}

Curve check_variance(const TermStructure& vols, const Clock& clock, const Place& place) {
  Curve variance = check_curve(vols, &Place::vol, clock, place);
  const std::vector<Curve::Pillar>& pillars = variance.pillars();
  for (std::size_t i = 1; i < pillars.size(); ++i) {
    const auto [early, late] = std::pair(pillars[i - 1], pillars[i]);
    if (late.average * late.time < early.average * early.time * (1 - 1e-12)) {
      place.fail("calendar arbitrage: vol^2 x time falls between {} and {}", clock.describe(early.time),
                 clock.describe(late.time));
    }
  }
  return variance;
}

AssetData check_asset(const std::string& name, const Asset& asset, const Clock& clock, const Place& place) {
  AssetData data;
  data.name = name;
  data.spot = place["spot"].positive(asset.spot);
  data.yield = check_curve(asset.dividend_yield, &Place::rate, clock, place["dividend_yield"]);
  data.variance = check_variance(std::get<BlackScholes>(asset.model).vol, clock, place["model"]["vol"]);
  data.fixings = check_dated(asset.fixings, &Place::positive, clock, place["fixings"]);
  if (!data.fixings.empty() && is_future(data.fixings.back().time)) {
    place["fixings"].fail("{} is after today", clock.describe(data.fixings.back().time));
  }
  return data;
}

Clock check_dates(const Market& market, std::optional<Date> today, const Place& job) {
  const Place place = job["market"]["holidays"];
  if (!today) {
    if (!market.holidays.empty()) place.fail("dates need the job's valuation_date");
    return {};
  }
  if (!today->ok()) job["valuation_date"].fail("{} is not a day of the calendar", to_string(*today));
  std::vector<Day> holidays;
  for (const Date date : market.holidays) {
    if (!date.ok()) place[holidays.size()].fail("{} is not a day of the calendar", to_string(date));
    holidays.emplace_back(date);
  }
  if (holidays.size() > limits::holidays) place.fail("there may be at most {}", limits::holidays);
  return Clock(Calendar(*today, std::move(holidays)));
}

}  // namespace

std::optional<double> AssetData::observed(double time) const {
  const auto found =
      std::partition_point(fixings.begin(), fixings.end(), [&](TimedValue f) { return is_before(f.time, time); });
  if (found != fixings.end() && !is_before(time, found->time)) return found->value;
  return is_past(time) ? std::nullopt : std::optional(spot);
}

bool AssetData::is_random() const { return variance.integral(limits::years) > 0; }

std::optional<u32> MarketData::find(std::string_view name) const {
  const auto found = std::partition_point(assets.begin(), assets.end(), [&](const auto& a) { return a.name < name; });
  if (found == assets.end() || found->name != name) return std::nullopt;
  return static_cast<u32>(found - assets.begin());
}

std::string MarketData::unknown_asset(std::string_view name) const {
  std::vector<std::string_view> names;
  // In a large market the search would cost more than the hint is worth.
  for (std::size_t i = 0; i < assets.size() && assets.size() <= 200; ++i) names.emplace_back(assets[i].name);
  return fmt::format("the market has no asset {}{}", in_quotes(name), suggestion(name, names));
}

MarketData check_market(const Market& market, std::optional<Date> valuation_date, const Place& job) {
  const Place place = job["market"];
  MarketData data;
  data.clock = check_dates(market, valuation_date, job);
  data.rate = check_curve(market.rate, &Place::rate, data.clock, place["rate"]);
  if (market.assets.empty()) place["assets"].fail("at least one asset is required");
  for (const auto& [name, asset] : market.assets) {
    data.assets.push_back(check_asset(name, asset, data.clock, place["assets"][name]));
  }
  return data;
}

}  // namespace lockstep
