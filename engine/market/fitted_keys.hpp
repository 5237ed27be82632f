// Checks that an asset's model, its `fit` and its quotes go together.
#pragma once

#include "engine/market/asset_data.hpp"

namespace lockstep {

// Returns the keys of the parameters that are to be fitted, in the model's order. `place` is the asset's.
std::vector<std::string> check_fit(const AssetInputs& inputs, bool has_quotes, const Place& place);

// A model's Fourier prices know nothing of cash dividends.
void check_no_cash_dividends(const QuoteSheet& sheet, const AssetData& asset, const Clock& clock, const Place& place);

}  // namespace lockstep
