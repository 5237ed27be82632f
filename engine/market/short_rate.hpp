// A currency's random short rate. Paths and Greeks treat it as an asset that is named after the currency.
#pragma once

#include "engine/market/market_data.hpp"
#include "models/hull_white/model.hpp"

namespace lockstep {

// With a vol that is 0 throughout, the rate is as deterministic as without a model.
bool is_random(const HullWhite& model);

// The inputs have a ShortRateInputs. Any swaptions are fitted here, since that takes microseconds.
AssetData check_short_rate(AssetInputs inputs, const MarketData& market, const Place& place);

inline const HullWhiteModel& rate_model_of(const AssetData& rate) {
  return static_cast<const HullWhiteModel&>(*rate.diffusion);
}

}  // namespace lockstep
