// Both follow from the underlying and from what its models declare.
#include "engine/trade/exercise_method.hpp"

#include "rng/path_layout.hpp"

namespace lockstep {

bool has_lattice(const TradeMarket& market) {
  return market.single_asset() && (!market.asset(0).has_random_variance() || market.asset(0).diffusion->vol_range(1));
}

FeatureSet::FeatureSet(const TradeMarket& market)
    : levels(std::min<u32>(static_cast<u32>(market.underlying().assets.size()), market.is_rainbow() ? 3 : 2)),
      has_variance(market.any_asset([&](const AssetData& asset) {
        const bool differs = asset.total_variance(1) != market.asset(0).total_variance(1);
        return asset.has_random_variance() || (market.is_rainbow() && differs);
      })) {}

// Whole tiles of paths, each with its features today and on every date, and the value that it carries back.
u64 training_bytes(const FeatureSet& features, std::size_t dates, u64 paths) {
  return divide_up(paths, twister_tile) * twister_tile * ((dates + 1) * features.stored() + 1) * sizeof(double);
}

}  // namespace lockstep
