// Checks the market, and finds assets in it.
#include "engine/market/market_data.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "engine/market/model_parameters.hpp"
#include "engine/market/short_rate.hpp"

namespace lockstep {
namespace {

Clock check_dates(const std::vector<Date>& dates, std::optional<Date> today, const Place& place) {
  if (!today) {
    if (!dates.empty()) place.fail("dates need the job's valuation_date");
    return {};
  }
  std::vector<Day> holidays;
  for (const Date date : dates) {
    if (!date.ok()) place[holidays.size()].fail("{} is not a day of the calendar", to_string(date));
    holidays.emplace_back(date);
  }
  if (holidays.size() > limits::holidays) place.fail("there may be at most {}", limits::holidays);
  return Clock(Calendar(*today, std::move(holidays)));
}

// Calls visit(name, keys, their place). The market's own has its keys in the market itself.
template <class Visit>
void each_currency(const Market& market, const Place& place, const Visit& visit) {
  visit(market.currency.value_or(""), market, place);
  if (market.currencies.size() >= limits::currencies)
    return place["currencies"].fail("a market may have at most {} currencies", limits::currencies);
  for (const auto& [name, currency] : market.currencies) visit(name, currency, place["currencies"][name]);
}

std::shared_ptr<Currencies> check_currencies(const Market& market, std::optional<Date> today, const Place& place,
                                             std::vector<RateCurve>& curves) {
  if (market.currency.value_or("").empty() && (market.currency || !market.currencies.empty()))
    place["currency"].fail("is required: the name of the currency whose rate is market.rate");
  auto currencies = std::make_shared<Currencies>();
  each_currency(market, place, [&](const std::string& name, const auto& keys, const Place& at) {
    if (currencies->find(name)) at.fail("is market.currency, whose keys stand in the market itself");
    if (market.assets.contains(name)) place["assets"][name].fail("has the name of a currency; choose another");
    CurrencyData data = {name, at.path(), check_dates(keys.holidays, today, at["holidays"])};
    curves.push_back({keys.rate, check_rates(keys.rate, data.clock, at["rate"])});
    data.fixings = check_dated(keys.rate_fixings, &Place::rate, data.clock, at["rate_fixings"]);
    if (!data.fixings.empty() && is_future(data.fixings.back().time))
      at["rate_fixings"].fail("{} is after today", data.clock.describe(data.fixings.back().time));
    data.has_random_rate = keys.rate_model && is_random(*keys.rate_model);
    data.unit_slips = place.faults().take_unit_slips();
    currencies->add(std::move(data));
  });
  return currencies;
}

// A second way between two currencies would need vols and correlations that agree with the first.
void join_pair(u32 position, const MarketData& market, const Place& place, Currencies& currencies) {
  const AssetData& pair = market.assets[position];
  if (!pair.base || place.faults().covers(place.path()) || place.faults().covers(place[0].path()) ||
      place.faults().covers(place[1].path()))
    return;
  const std::optional<std::vector<FxLeg>> route = currencies.route(*pair.base, pair.currency);
  if (!route) return currencies.join(*pair.base, pair.currency, position);
  std::vector<std::string> names;
  for (const FxLeg leg : *route) names.push_back(market.assets[leg.pair].name);
  place.fail("closes a loop, since it follows from {0}; leave it out, and trade it as underlying: {{fx: [{1}, {2}]}}",
             fmt::format("{}", fmt::join(names, " and ")), currencies[*pair.base].name, currencies[pair.currency].name);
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
  if (!asset && !may_have_unread_assets) place.fail("{}", unknown_asset(name));
  return asset;
}

std::optional<u32> MarketData::find_asset_or_rate(std::string_view name, const Place& place) const {
  if (const std::optional<u32> currency = currencies->find(name)) return short_rate(*currency);
  if (!find(name) && (currencies->size() > 1 || currency(0).has_random_rate))
    place.fail("{}; as a short rate, {}", unknown_asset(name), currencies->unknown(name));
  return find(name, place);
}

std::vector<u32> MarketData::find_all(const std::vector<std::string>& wanted, const Place& place,
                                      Finder find_one) const {
  std::vector<u32> found;
  std::set<u32> seen;
  for (std::size_t i = 0; i < wanted.size() && !place.faults().full(); ++i) {
    const std::optional<u32> asset = (this->*find_one)(wanted[i], place[i]);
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
  const auto has_swaptions = [](const auto& keys) { return keys.rate_model && !keys.rate_model->swaptions.empty(); };
  return has_swaptions(market) ||
         std::ranges::any_of(
             market.currencies, has_swaptions, [](const auto& named) -> auto& { return named.second; }) ||
         has_quotes(market) || std::ranges::any_of(market.assets, has_surface);
}

MarketData check_market(const Market& market, std::optional<Date> valuation_date, const Place& job) {
  const Place place = job["market"];
  MarketData data;
  if (valuation_date && !valuation_date->ok())
    job["valuation_date"].fail("{} is not a day of the calendar", to_string(*valuation_date));
  const std::shared_ptr<Currencies> currencies = check_currencies(market, valuation_date, place, data.curves);
  data.currencies = currencies;
  data.clock = data.currency(0).clock;
  data.may_have_unread_assets = market.assets.empty() && !job.faults().empty();
  std::vector<std::string> names;
  for (const auto& [name, asset] : market.assets) {
    const auto position = static_cast<u32>(names.size());
    data.assets.add(position, check_asset(name, {asset}, data, place["assets"][name]));
    if (asset.pair) join_pair(position, data, place["assets"][name]["pair"], *currencies);
    names.push_back(name);
  }
  data.names = std::make_shared<std::vector<std::string>>(std::move(names));
  u32 currency = 0;
  each_currency(market, place, [&](const std::string&, const auto& keys, const Place& at) {
    if (keys.rate_model) {
      AssetInputs inputs;
      inputs.short_rate = {currency, *keys.rate_model};
      data.assets.add(data.short_rate(currency), check_short_rate(std::move(inputs), data, at["rate_model"]));
    }
    ++currency;
  });
  if (market.correlation) data.correlations = Correlations(*market.correlation, data, place["correlation"]);
  data.repair_correlation = market.repair_correlation;
  return data;
}

}  // namespace lockstep
