// Checks the market, and finds assets in it.
#include "engine/market/market_data.hpp"

#include <algorithm>
#include <set>

#include "engine/market/model_parameters.hpp"

namespace lockstep {
namespace {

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

std::optional<u32> MarketData::find(std::string_view name) const {
  const auto found = std::lower_bound(names->begin(), names->end(), name);
  if (found == names->end() || *found != name) return std::nullopt;
  return static_cast<u32>(found - names->begin());
}

std::string MarketData::unknown_asset(std::string_view name) const {
  std::vector<std::string_view> known;
  // In a large market the search would cost more than the hint is worth.
  if (names->size() <= 200) known.assign(names->begin(), names->end());
  return fmt::format("the market has no asset {}{}", in_quotes(name), suggestion(name, known));
}

std::optional<u32> MarketData::find(std::string_view name, const Place& place) const {
  const std::optional<u32> asset = find(name);
  if (!asset && !names->empty()) place.fail("{}", unknown_asset(name));
  return asset;
}

std::vector<u32> MarketData::find_all(const std::vector<std::string>& wanted, const Place& place) const {
  std::vector<u32> found;
  std::set<u32> seen;
  for (std::size_t i = 0; i < wanted.size() && !place.faults().full(); ++i) {
    const std::optional<u32> asset = find(wanted[i], place[i]);
    if (asset && !seen.insert(*asset).second) place[i].fail("{} is listed twice", in_quotes(wanted[i]));
    if (asset) found.push_back(*asset);
  }
  return seen.size() == wanted.size() ? found : std::vector<u32>();
}

bool has_quotes(const Market& market) {
  return std::ranges::any_of(market.assets, [](const auto& named) { return named.second.quotes.has_value(); });
}

bool can_be_calibrated(const Market& market) {
  const auto has_surface = [](const auto& named) { return surface_of(named.second.model) != nullptr; };
  return has_quotes(market) || std::ranges::any_of(market.assets, has_surface);
}

MarketData check_market(const Market& market, std::optional<Date> valuation_date, const Place& job) {
  const Place place = job["market"];
  MarketData data;
  data.clock = check_dates(market, valuation_date, job);
  data.rate_quotes = market.rate;
  data.rate = check_rates(market.rate, data.clock, place["rate"]);
  data.unit_slips = place.faults().take_unit_slips();
  if (market.assets.empty()) place["assets"].fail("at least one asset is required");
  std::vector<std::string> names;
  for (const auto& [name, asset] : market.assets) {
    data.assets.add(static_cast<u32>(names.size()),
                    check_asset(name, {asset}, data.rate, data.clock, place["assets"][name]));
    names.push_back(name);
  }
  data.names = std::make_shared<std::vector<std::string>>(std::move(names));
  if (market.correlation) data.correlations = Correlations(*market.correlation, data, place["correlation"]);
  data.repair_correlation = market.repair_correlation;
  return data;
}

}  // namespace lockstep
