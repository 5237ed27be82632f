// How a trade's exercise rule will be found, and what a regression for it will look at.
#pragma once

#include "engine/program/dependence.hpp"
#include "engine/trade/booked_trade.hpp"
#include "engine/trade/trade_market.hpp"

namespace lockstep {

// For a call or a put on one asset whose model has no state, or only its variance. Any other right has a regression.
bool has_lattice(const BookedTrade& trade, const MarketData& market);

// What a regression sees of a path on each date, in this order.
struct FeatureSet {
  FeatureSet(const Payoff& payoff, const TradeMarket& market);

  u32 levels = 0;             // the level, and then the next best or worst, or a basket's largest part
  bool has_variance = false;  // of the leading asset, or the mean over a basket

  // A call or a put has none of the next four.
  std::optional<Formula> formula = {};     // in place of the level, for a script without an underlying
  std::vector<u32> assets = {};            // that are no part of the underlying
  std::vector<DecisiveState> states = {};  // of the payoff
  bool has_gain = false;                   // from the offer to the right's party
  bool fits_gain = false;                  // it is among the basis functions

  u32 unscaled = 0;            // a call's or a put's floor, or the issuer's offer where both have a right
  bool has_numeraire = false;  // the last of those is the bank account, where that is random
  std::size_t unseen = 0;      // assets and states for which there is no room

  u32 scaled() const;
  u32 stored() const { return scaled() + unscaled + 1; }  // in training, with the account: see Training
};

// The right's dates, and the trade's last time.
std::vector<double> rule_dates(const Payoff& payoff);

u64 training_bytes(const BookedTrade& trade, const MarketData& market);

// Refuses a right whose training would take too much memory, and warns of what its rule cannot see.
void check_right(BookedTrade& trade, const MarketData& market, const Place& place);

}  // namespace lockstep
