// The market's correlations, in whichever form they were given.
#pragma once

#include <memory>
#include <unordered_map>

#include "engine/base/place.hpp"
#include "lockstep/market.hpp"
#include "numerics/lane.hpp"

namespace lockstep {

struct AssetData;
struct MarketData;

class Correlations {
 public:
  Correlations() = default;

  // `market` has its assets already.
  Correlations(const Correlation& given, const MarketData& market, const Place& place);

  // Of two different assets, by position in the market.
  std::optional<double> between(u32 a, u32 b) const;
  std::string no_entry(const AssetData& a, const AssetData& b) const;  // the cause of a fault

  // Where the job gives that, from `correlation` on.
  std::string place_of(u32 a, u32 b) const;

  // A scenario's moves. They stop at -1 and 1.
  void stress_all(double amount) { stress_ = amount; }
  void stress(u32 a, u32 b, double amount) { pair_stresses_[key(a, b)] += amount; }

  // For another market, whose assets have these positions in this one's.
  void renumber(std::vector<u32> positions) { positions_ = std::make_shared<std::vector<u32>>(std::move(positions)); }

  // Moves what is given at such a place.
  void shift(u32 a, u32 b, double amount) { shift_ = {key(a, b), amount}; }

 private:
  struct Entry {
    double value;
    u32 row, column;  // in the matrix or the list
  };

  static u64 key(u32 a, u32 b) { return u64{std::min(a, b)} << 32 | std::max(a, b); }

  // Returns what is wrong with the entry, if anything.
  std::string add(u32 a, u32 b, Entry given);
  double stressed(double value, u32 a, u32 b) const;

  std::optional<double> all_;
  std::shared_ptr<std::vector<bool>> is_covered_ = std::make_shared<std::vector<bool>>();  // by that, for each asset
  bool is_matrix_ = false;
  std::shared_ptr<std::unordered_map<u64, Entry>> pairs_ =
      std::make_shared<std::unordered_map<u64, Entry>>();  // copies share them
  std::pair<u64, double> shift_ = {};
  double stress_ = 0;
  std::map<u64, double> pair_stresses_;
  std::shared_ptr<const std::vector<u32>> positions_;
};

}  // namespace lockstep
