// FX smiles, which are quoted by delta.
#pragma once

#include "engine/market/asset_data.hpp"

namespace lockstep {

inline bool is_fx_row(const Quote& quote) { return quote.atm || quote.rr25 || quote.bf25 || quote.rr10 || quote.bf10; }

void check_fx_row(const Quote& quote, const Place& place);

// Of a row that has been checked. The asset's yield is the foreign rate.
void add_fx_points(const Quotes& quotes, std::size_t row, const AssetData& asset, const Place& place,
                   QuotedSmile& smile);

}  // namespace lockstep
