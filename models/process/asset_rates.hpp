// The random rates that an asset's drift follows.
#pragma once

#include <array>
#include <vector>

#include "models/common/times.hpp"

namespace lockstep {

struct AssetRates {
  // One that is not random has a vol of 0.
  struct Rate {
    double reversion = 0;
    std::vector<TimedValue> vols = {{0, 0}};  // as HullWhiteModel has them
    double correlation = 0;                   // with the asset

    bool operator==(const Rate&) const = default;
  };

  std::array<Rate, 2> rates = {};  // the one that it earns, and the one that a pair forgoes
  double correlation = 0;          // of those two

  bool operator==(const AssetRates&) const = default;
};

}  // namespace lockstep
