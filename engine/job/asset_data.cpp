// Checks an asset and its model.
#include "engine/job/asset_data.hpp"

#include <algorithm>

#include "engine/job/surface.hpp"

namespace lockstep {
namespace {

void check_model(const BlackScholes& model, const Clock& clock, const Place& place, AssetData& asset) {
  asset.diffusion = check_variance(model.vol, clock, place["vol"]);
}

void check_model(const Heston& model, const Clock& /*clock*/, const Place& place, AssetData& asset) {
  const auto variance = [&](const char* key, double value) {
    if (place[key].non_negative(value) > limits::vol * limits::vol) {
      place[key].fail("{} is too large for a variance; a vol of 20% is a variance of 0.04", value);
    }
    return value;
  };
  asset.diffusion = HestonParameters{variance("v0", model.v0), place["kappa"].within(model.kappa, 0, limits::per_year),
                                     variance("theta", model.theta), place["sigma"].vol(model.sigma),
                                     place["rho"].within(model.rho, -1, 1)};
}

template <class WithJumps>
void check_model(const WithJumps& model, const Clock& clock, const Place& place, AssetData& asset) {
  check_model(model.diffusion, clock, place, asset);
  const Place jumps = place["jumps"];
  asset.jumps = {jumps["intensity"].within(model.jumps.intensity, 0, limits::per_year),
                 jumps["mean"].within(model.jumps.mean, -limits::vol, limits::vol), jumps["vol"].vol(model.jumps.vol)};
}

}  // namespace

std::optional<double> AssetData::observed(double time, bool is_start) const {
  const auto found =
      std::partition_point(fixings.begin(), fixings.end(), [&](TimedValue f) { return is_before(f.time, time); });
  if (found != fixings.end() && !is_before(time, found->time)) return found->value;
  return is_past(time) ? std::nullopt : std::optional(is_start ? unshifted_spot : spot);
}

double AssetData::rough_variance(double time) const {
  double variance = jumps ? jumps->intensity * time * (jumps->mean * jumps->mean + jumps->vol * jumps->vol) : 0;
  if (const auto* curve = std::get_if<Curve>(&diffusion)) variance += curve->integral(time);
  if (const auto* table = std::get_if<LocalVolTable>(&diffusion)) variance += table->surface().variance_clock(time);
  if (const auto* heston = std::get_if<HestonParameters>(&diffusion)) {
    variance += time * (heston->v0 + (heston->theta - heston->v0) * heston->kappa * time / (2 + heston->kappa * time));
  }
  return variance;
}

AssetData check_asset(const std::string& name, std::shared_ptr<const Asset> quotes, const Curve& rate,
                      const Clock& clock, const Place& place, const AssetData* before) {
  AssetData data;
  const Asset& asset = *(data.quotes = std::move(quotes));
  data.name = name;
  data.spot = data.unshifted_spot = place["spot"].positive(asset.spot);
  data.rate = rate;
  data.yield = check_rates(asset.dividend_yield, clock, place["dividend_yield"]);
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
  data.dividends = check_dated(asset.dividends, &Place::non_negative, clock, place["dividends"]);
  std::erase_if(data.dividends, [](TimedValue dividend) { return !is_future(dividend.time) || dividend.value == 0; });
  if (data.dividends.size() > limits::dividends) place["dividends"].fail("there may be at most {}", limits::dividends);
  const auto check = [&]<class Kind>(const Kind& model) {
    if constexpr (std::is_same_v<Kind, LocalVol>) {
      const ImpliedSurface* fitted =
          before != nullptr ? &std::get<LocalVolTable>(before->diffusion).surface() : nullptr;
      check_surface(model.surface, clock, place["model"]["surface"], data, fitted);
    } else {
      check_model(model, clock, place["model"], data);
    }
  };
  if (place["model"].has_type()) std::visit(check, asset.model);
  return data;
}

}  // namespace lockstep
