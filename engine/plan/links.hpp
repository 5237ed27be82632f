// The links between a batch's assets, from their currencies: see models/links.hpp.
#pragma once

#include "engine/plan/batch.hpp"
#include "engine/plan/path_spec.hpp"

namespace lockstep {

StateLayout lay_out_assets(const PathSpec& paths, const MarketData& market);

// After the models have written their steps.
void write_links(const PathSpec& paths, const MarketData& market, Batch& batch);

// Those of one of the paths' assets, under their measure.
Jumps jumps_of(u32 asset, const PathSpec& paths, const MarketData& market);

}  // namespace lockstep
