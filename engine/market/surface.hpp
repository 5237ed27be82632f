// Checks a surface of implied vols.
#pragma once

#include "engine/market/asset_data.hpp"

namespace lockstep {

// Its cells as quotes. There are none if they are out of shape or order.
std::optional<QuoteSheet> check_surface(const Surface& surface, const Clock& clock, const Place& place,
                                        const AssetData& asset);

// Smiles through a surface's cells, given the rest of the asset, to which it adds any warning. There are none if it has
// holes or, unless it has only been bumped, arbitrage: it must then be fitted as quotes are.
std::optional<ImpliedSurface> interpolate_surface(const QuoteSheet& cells, AssetData& asset, const Recheck& recheck);

}  // namespace lockstep
