// The value on a path of a trade that pays a function of one lognormal level, under random rates and in any currency.
#pragma once

#include "engine/exposure/path_point.hpp"

namespace lockstep {

class TerminalFormula {
 public:
  // See has_terminal_formula.
  TerminalFormula(const BookedTrade& trade, const SetContext& set);

  // At one of the set's valuations before the expiry, in the trade's currency.
  Expr value(std::size_t valuation, PathPoint& now) const;

 private:
  // An asset of the level, or a rate that one of those earns, and how often its log return counts in the level's.
  struct Factor {
    u32 asset;
    double power;
  };

  // Of the log of the level at expiry, from some time on, under the forward measure of the payment.
  struct Moments {
    double mean = 0, variance = 0;
  };

  void add_factor(u32 asset, double power);
  double correlation(u32 a, u32 b) const;
  double vol(u32 asset, double time) const;
  Moments rates_at(double time) const;  // of growth of the moments

  const BookedTrade& trade_;
  const TerminalClaim& claim_;
  const MarketData& market_;
  std::vector<Factor> factors_;
  std::vector<Moments> moments_;  // at each valuation
};

}  // namespace lockstep
