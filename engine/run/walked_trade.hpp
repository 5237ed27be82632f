// Plans a group's run, with any exercise rule or tilt written into its trade's program.
#pragma once

#include "engine/exercise/ruled_trade.hpp"
#include "engine/plan/grouping.hpp"
#include "engine/plan/plan.hpp"
#include "engine/plan/tilt.hpp"

namespace lockstep {

// A trade as its paths are walked. A plan that is made from it lives no longer than it does.
class WalkedTrade {
 public:
  WalkedTrade(const Book& book, std::size_t index, const Rule* rule, const RunOptions& options = {},
              RuledTrade::Purpose purpose = RuledTrade::Purpose::price);

  const Payoff& payoff() const { return trade_->payoff; }
  const std::optional<RuledTrade>& ruled() const { return ruled_; }
  const std::optional<TiltedTrade>& tilted() const { return tilted_; }

  Plan plan(Outputs outputs = {}) const;

 private:
  std::size_t index_;
  RunOptions options_;
  std::optional<RuledTrade> ruled_;
  std::optional<TiltedTrade> tilted_;
  const BookedTrade* trade_;
  const MarketData* market_;
};

// It lives no longer than the book. A trade with a rule or a tilt is alone in its group. It is never traced, and the
// options say whether it is a sweep.
Plan plan_group(const Group& group, const Book& book, const Rule* rule = nullptr, const RunOptions& options = {},
                Outputs outputs = {});

}  // namespace lockstep
