// Where each asset of a batch has its normals, states, numbers and adjoints. It is worked out here, once.
#pragma once

#include <algorithm>
#include <vector>

#include "models/asset_layout.hpp"

namespace lockstep {

struct StateLayout {
  std::vector<AssetLayout> assets;
  AssetOffsets total;

  // See models/links.hpp.
  u32 rates = 0;             // the last so many of `assets`
  std::vector<u32> drivers;  // positions among those

  void add(const AssetShape& shape) { total = assets.emplace_back(AssetLayout{shape, total}).after(1).first; }

  const AssetOffsets& first_rate() const { return rates == 0 ? total : assets[total.asset - rates].first; }
  bool is_linked() const { return rates != 0 || !drivers.empty(); }  // so that no asset can move by itself

  // Of any one asset, like most(&AssetShape::normals).
  u32 most(u32 (AssetShape::*size)() const) const {
    u32 largest = 0;
    for (const AssetLayout& asset : assets) largest = std::max(largest, (asset.shape.*size)());
    return largest;
  }

  // As a set: see ProcessList.
  u32 processes() const {
    u32 set = 0;
    for (const AssetLayout& asset : assets) set |= 1U << asset.shape.process.index;
    return set;
  }
};

}  // namespace lockstep
