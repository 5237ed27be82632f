// Checks an asset.
#include "engine/market/asset_data.hpp"

#include <algorithm>

#include "engine/market/model_parameters.hpp"
#include "engine/market/parity.hpp"
#include "engine/market/short_rate.hpp"

namespace lockstep {
namespace {

void check_pair(const Asset& asset, const Currencies& currencies, const Place& place, AssetData& data) {
  data.base = currencies.find(asset.pair->base, place["pair"][0]).value_or(0);
  data.currency = currencies.find(asset.pair->quote, place["pair"][1]).value_or(0);
  if (asset.pair->base == asset.pair->quote) place["pair"].fail("needs two different currencies");
  const auto* yield = std::get_if<double>(&asset.dividend_yield);
  const auto refuse = [&](bool is_given, const Place& key) {
    if (is_given) key.fail("is not for a currency pair, whose forwards come from its two currencies' rates");
  };
  refuse(yield == nullptr || *yield != 0, place["dividend_yield"]);
  refuse(!asset.dividends.empty(), place["dividends"]);
  refuse(asset.quanto.has_value(), place["quanto"]);
  refuse(asset.quotes && asset.quotes->forwards == Quotes::Forwards::parity, place["quotes"]["forwards"]);
  if (asset.currency && asset.currency != asset.pair->quote)
    place["currency"].fail("a pair is priced in its second currency, {}", in_quotes(asset.pair->quote));
}

void check_currency(const Asset& asset, const Currencies& currencies, const Place& place, AssetData& data) {
  if (asset.pair) return check_pair(asset, currencies, place, data);
  if (!asset.currency) return;
  data.currency = currencies.find(*asset.currency, place["currency"]).value_or(0);
  if (asset.quanto) place["quanto"].fail("cannot be given beside currency; give the trade conversion: quanto");
}

}  // namespace

std::optional<Observation> AssetData::observation(double time, bool is_start) const {
  if (const std::optional<double> fixing = value_on(fixings, time)) return Observation{*fixing, false};
  if (is_before(time, at_origin.time)) return std::nullopt;
  if (is_past(time)) return Observation{at_origin.value, false};
  return Observation{is_start ? unshifted_spot : spot, !is_start};
}

double AssetData::forward(double time) const {
  return deflated_forward(deflated_dividends(), time) / deflated(1, time);
}

std::vector<TimedValue> AssetData::deflated_dividends() const {
  std::vector<TimedValue> shares = dividends;
  for (TimedValue& dividend : shares) dividend.value = deflated(dividend.value, dividend.time);
  return shares;
}

AssetData check_asset(const std::string& name, AssetInputs inputs, const MarketData& market, const Place& place,
                      const Recheck& recheck) {
  if (inputs.short_rate) return check_short_rate(std::move(inputs), market, place);
  const Clock& clock = market.clock;
  AssetData data;
  const auto kept = std::make_shared<AssetInputs>(std::move(inputs));
  AssetInputs& asset = *kept;
  data.inputs = kept;
  data.name = name;
  data.place = place.path();
  data.spot = data.unshifted_spot = place["spot"].positive(asset.spot);
  check_currency(asset, *market.currencies, place, data);
  data.rate = market.rate(data.currency);
  data.yield = data.base ? market.rate(*data.base) : check_rates(asset.dividend_yield, clock, place["dividend_yield"]);
  if (!asset.implied_yields.empty()) data.yield = implied_yield_curve(asset.implied_yields, clock, place);
  if (asset.quanto) {
    const Place quanto = place["quanto"];
    data.rate = check_rates(asset.quanto->rate, clock, quanto["rate"]);
    const double fx_vol = quanto["fx_vol"].vol(asset.quanto->fx_vol);
    data.quanto = -quanto["correlation"].within(asset.quanto->correlation, -1, 1) * fx_vol;
  }
  data.fixings = check_dated(asset.fixings, &Place::positive, clock, place["fixings"]);
  if (!data.fixings.empty() && is_future(data.fixings.back().time)) {
    place["fixings"].fail("{} is after today", clock.describe(data.fixings.back().time));
  }
  for (const TimedValue dividend : check_dated(asset.dividends, &Place::non_negative, clock, place["dividends"])) {
    if (dividend.value != 0) (is_future(dividend.time) ? data.dividends : data.past_dividends).push_back(dividend);
  }
  if (data.dividends.size() > limits::dividends) place["dividends"].fail("there may be at most {}", limits::dividends);
  const bool has_quotes = asset.quotes || asset.sheet;
  if (asset.quotes) check_quotes(asset, clock, place["quotes"], data);
  check_model(asset, has_quotes, clock, place, data, recheck);
  data.unit_slips = place.faults().take_unit_slips();
  return data;
}

}  // namespace lockstep
