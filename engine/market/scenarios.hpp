// Checks a job's scenarios, and spells out its grids.
#pragma once

#include "engine/market/market_data.hpp"
#include "lockstep/risk.hpp"

namespace lockstep {

const char* key_of(Axis::Moves moves);  // in a job

// None of the results has a grid.
std::vector<Scenario> check_scenarios(const std::vector<Scenario>& given, const MarketData& market, const Place& place);

// 0 for an asset that is not moved.
double move_on(const std::optional<ByAsset>& move, const AssetData& asset);

// Its moves by expiry, or null.
const std::vector<Dated>* moves_by_expiry(const Scenario& scenario, const AssetData& asset);

// A warning if a move of the rate or of one of the assets is so large that it may be in percent, or the advance in
// days. Otherwise empty.
std::string doubt_about(const Scenario& scenario, std::span<const u32> assets, const MarketData& market);

}  // namespace lockstep
