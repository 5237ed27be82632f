// What a script reads from the market at an event: the time, prices, FX rates and bonds.
#pragma once

#include "engine/script/compiler.hpp"
#include "engine/script/functions.hpp"

namespace lockstep {

// Its functions throw Mistake. For a `side`, see PriceMention.
class ScriptMarket {
 public:
  ScriptMarket(const ScriptEvent& event, Moment& now) : event_(event), now_(now) {}

  Expr time() const;  // from the clock's origin

  Expr level(const Token& function, int side) const;  // of the trade's underlying
  Expr price(const Token& name, int side) const;

  u32 currency(const Token& name) const;
  std::optional<Expr> fx_rate(u32 base, u32 quote) const;  // none if it is 1

  // In the trade's currency. It is undefined after its maturity.
  Partial zero_bond(const Token& name, Expr maturity) const;

 private:
  const ScriptEvent& event_;
  Moment& now_;
};

}  // namespace lockstep
