// The value on a path of a trade's legs, and of any other payments that are known today.
#pragma once

#include "engine/exposure/trade_walk.hpp"

namespace lockstep {

// In the set's currency.
struct ValueAndDue {
  Expr after_payments = 0, due = 0;
};

class HeldFlows {
 public:
  // `entered` is the state that says when a swaption's flows were, if that differs from path to path. It takes states
  // from `first_state` on for the coupons that are running, and adds the calls that set those.
  HeldFlows(std::vector<Flow> flows, std::optional<u32> entered, const BookedTrade& trade, const SetContext& set,
            u32 first_state, TimedProgram& calls);

  u32 state_count() const { return held_.end(); }
  double last_payment() const { return flows_.empty() ? 0 : flows_.back().flow.time; }

  ValueAndDue value(PathPoint& now) const;

 private:
  struct HeldFlow {
    Flow flow;
    double present_value;
    std::optional<u32> state = {};  // with the log of what it has grown by, or will be divided by, beyond today's curve
  };

  Expr log_surprise(const HeldFlow& held, PathPoint& now) const;
  ValueAndDue value_in(u32 currency, PathPoint& now) const;

  const SetContext& set_;
  Curve spread_;
  std::optional<u32> entered_;
  std::vector<HeldFlow> flows_;  // in order of payment
  std::vector<u32> currencies_;
  HeldStates held_;
};

// Those of a swaption that is entered at this time.
std::vector<Flow> entered_flows(std::span<const Flow> flows, double time);

}  // namespace lockstep
