// A rough delta hedge of an option, traded on its exercise dates.
//
// Its gains have a mean of 0 whatever the positions are. Taken off the option's value, they remove most of the noise in
// a regression's target, and in the difference that a bump makes where it changes a decision.
#pragma once

#include "engine/exercise/vanilla_features.hpp"
#include "engine/instruments/geometric_basket.hpp"
#include "engine/trade/booked_trade.hpp"

namespace lockstep {

class Hedge {
 public:
  // The paths set out at the time `start`, in `market`. With a boundary, the position reaches the whole underlying
  // there.
  Hedge(const BookedTrade& trade, double start, const TradeMarket& market, const BoundaryRule* boundary,
        PayoffBuilder& payoff);

  // In the event on the exercise dates. Returns the present value of the gains so far.
  Expr rebalance(Moment& now) const;

 private:
  struct Positions {
    std::vector<Expr> held;  // in each holding's growth
    Expr cost;               // their mean on the next date
  };

  void set_ratios(const BookedTrade& trade, const BoundaryRule* boundary);
  std::vector<Expr> shares(const OfAsset& growth, Expr level, const OnDate& on_date) const;
  Expr mean_cost(const Holding& holding, Expr growth, Expr& held, const OnDate& on_date) const;
  Positions positions(const OfAsset& growth, Expr log_return, const OnDate& on_date) const;

  VanillaOption option_;
  const TradeMarket& market_;
  std::vector<Holding> holdings_;
  bool is_lognormal_;          // the level, roughly; a spread is taken as normal
  std::vector<double> times_;  // the start of the paths, and then the dates
  // For each of those: where the delta is a half, one over how far it reaches, its size, and its greatest.
  std::vector<double> centres_, slopes_, sizes_, caps_;
  std::vector<Variable> held_;
  Variable account_ = {};
};

}  // namespace lockstep
