// The market's correlations, in whichever form they were given.
#pragma once

#include <unordered_map>

#include "engine/job/place.hpp"
#include "lockstep/market.hpp"
#include "numerics/lane.hpp"

namespace lockstep {

struct MarketData;

class Correlations {
 public:
  Correlations() = default;

  // `market` has its assets already.
  Correlations(const Correlation& given, const MarketData& market, const Place& place);

  // Of two different assets, by position in the market.
  std::optional<double> between(u32 a, u32 b) const;

 private:
  static u64 key(u32 a, u32 b) { return u64{std::min(a, b)} << 32 | std::max(a, b); }

  // Returns what is wrong with the entry, if anything.
  std::string add(u32 a, u32 b, double value);

  std::optional<double> all_;
  std::unordered_map<u64, double> pairs_;
};

}  // namespace lockstep
