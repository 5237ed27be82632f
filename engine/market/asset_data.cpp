// Checks an asset.
#include "engine/market/asset_data.hpp"

#include <algorithm>

#include "engine/market/model_parameters.hpp"
#include "engine/market/parity.hpp"

namespace lockstep {

std::optional<Observation> AssetData::observation(double time, bool is_start) const {
  const auto found =
      std::partition_point(fixings.begin(), fixings.end(), [&](TimedValue f) { return is_before(f.time, time); });
  if (found != fixings.end() && !is_before(time, found->time)) return Observation{found->value, false};
  if (is_past(time)) return std::nullopt;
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

AssetData check_asset(const std::string& name, AssetInputs inputs, const Curve& rate, const Clock& clock,
                      const Place& place, const Recheck& recheck) {
  AssetData data;
  const auto kept = std::make_shared<AssetInputs>(std::move(inputs));
  AssetInputs& asset = *kept;
  data.inputs = kept;
  data.name = name;
  data.spot = data.unshifted_spot = place["spot"].positive(asset.spot);
  data.rate = rate;
  data.yield = check_rates(asset.dividend_yield, clock, place["dividend_yield"]);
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
