// What trades need from the market beyond its quotes: correlation factors and local-vol tables, each made once.
#pragma once

#include "engine/trade/booked_trade.hpp"

namespace lockstep {

class MarketCache {
 public:
  MarketCache(MarketData& market, Pool& pool) : market_(market), pool_(pool) {}

  // For a trade that is simulated. Sets its correlation and its warnings.
  void provide(BookedTrade& trade, const Place& place);

  // Two parts of that, for the joint paths of several trades, each of which has been judged by itself.
  void correlate(BookedTrade& trade, const Place& place);
  void extend(u32 asset, const BookedTrade& trade, const Place& place);

  Series correlation(const std::vector<u32>& assets) { return factor(assets).rows; }  // null if there is none

  std::size_t bytes() const { return bytes_; }

 private:
  struct Factor {
    Series rows = nullptr;
    std::string note;  // why there are no rows, or else a warning
  };

  const Factor& factor(const std::vector<u32>& assets);
  Factor make_factor(const std::vector<u32>& assets);

  MarketData& market_;
  Pool& pool_;
  std::map<std::vector<u32>, Factor> factors_;
  std::size_t bytes_ = 0;
};

}  // namespace lockstep
