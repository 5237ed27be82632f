// Writes the program that adds one trade's value on each date to its set's accounts.
#pragma once

#include "engine/exposure/held_flows.hpp"
#include "engine/exposure/regressed_value.hpp"
#include "engine/exposure/terminal_formula.hpp"

namespace lockstep {

// That value has three parts: the flows that it holds, what it has fixed and not yet paid, and what it has still to
// fix.
class TradeValuer {
 public:
  // A simulated trade with a right has a rule. One that is regressed needs the pilot.
  TradeValuer(const BookedTrade& trade, const Rule* rule, const SetContext& set, const Pilot* pilot);
  TradeValuer(const TradeValuer&) = delete;
  TradeValuer& operator=(const TradeValuer&) = delete;

  // If there is one, it must be fitted before the program is written.
  RegressedValue* regression() { return regression_ ? &*regression_ : nullptr; }

  PanelProgram program(bool posts_residuals) const;
  PanelProgram refit_program() const;  // of one with a regression

 private:
  ValueAndDue fixed_value(PathPoint& now) const;
  RegressedValue::Fitted value_to_fix(std::size_t valuation, PathPoint& now) const;

  const BookedTrade& trade_;
  const SetContext& set_;
  std::vector<Flow> flows_;
  TimedProgram walk_calls_;
  std::optional<TradeWalk> walk_;
  std::optional<TerminalFormula> formula_;
  std::optional<RegressedValue> regression_;
};

}  // namespace lockstep
