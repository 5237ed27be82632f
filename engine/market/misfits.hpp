// Says where a fit misses its quotes, and whether those have arbitrage there.
#pragma once

#include "engine/market/asset_fit.hpp"

namespace lockstep {

// How much vol would have to come off a quote's bid, or go onto its ask, for it to have none.
struct Arbitrage {
  double size = 0;
  const char* kind = "";  // butterfly or calendar
};

// For each quote, in order. `least_vols` is as in LocalVolFit, or empty if only butterflies are to be looked for.
std::vector<Arbitrage> find_arbitrage(const QuoteSheet& sheet, const VolQuotes& quotes,
                                      std::span<const double> least_vols);

std::vector<Misfit> find_misfits(const AssetFit& fit, const AssetInputs& inputs, const std::string& asset,
                                 bool may_be_fatal);

// Of its particles against its local vol, beyond what their noise explains.
std::vector<Misfit> find_particle_misfits(const AssetData& asset);

std::string in_vol_points(double vol);

}  // namespace lockstep
