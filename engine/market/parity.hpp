// Forwards from the prices of calls and puts.
#pragma once

#include "engine/market/quote_rows.hpp"

namespace lockstep {

// The yields that give the forward of each expiry which has a call and a put at one strike, after any cash dividends.
std::vector<Dated> imply_yields(const Quotes& quotes, std::span<const ExpiryRows> expiries, const AssetData& asset,
                                const Place& place);

// Unlike a given yield, it has no range: a spot and a chain that are seconds apart imply a large one for a day.
Curve implied_yield_curve(const std::vector<Dated>& yields, const Clock& clock, const Place& place);

}  // namespace lockstep
