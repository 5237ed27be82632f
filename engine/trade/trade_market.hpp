// The market as one trade sees it.
#pragma once

#include <algorithm>

#include "engine/trade/underlying.hpp"

namespace lockstep {

class TradeMarket {
 public:
  TradeMarket(const MarketData& market, const TradeUnderlying& underlying) : market_(market), underlying_(underlying) {}

  const Clock& clock() const { return market_.clock; }
  const MarketData& market() const { return market_; }
  const TradeUnderlying& underlying() const { return underlying_; }
  Curve discounting() const { return underlying_.measure.discounting(market_); }
  const AssetData& asset(u32 position) const { return market_.assets[underlying_.assets[position]]; }
  bool single_asset() const { return underlying_.level.kind == Level::Kind::single; }

  bool is_rainbow() const {
    return underlying_.level.kind == Level::Kind::best_of || underlying_.level.kind == Level::Kind::worst_of;
  }
  bool has_initial() const { return !underlying_.level.initials.empty() || underlying_.assets.empty(); }
  bool is_spread() const {
    const std::vector<Level::Part>& parts = underlying_.level.parts;
    return std::any_of(parts.begin(), parts.end(), [](const Level::Part& part) { return part.weight.value_or(1) < 0; });
  }

  template <class Test>
  bool any_asset(const Test& test) const {
    return std::ranges::any_of(underlying_.assets, [&](u32 index) { return test(market_.assets[index]); });
  }

  double level_at_spots() const {
    return *underlying_.level.of([&](u32 position) { return asset(position).spot; }, [](u32) { return 1.0; }).number();
  }

  // These are at a time up to today, unless a fixing is missing.
  std::optional<double> level_seen(double time) const {
    return seen(time, [&](const auto& fixing) { return underlying_.level.of(fixing, [](u32) { return 1.0; }); });
  }
  std::optional<double> price_seen(const Price& price, double time) const {
    return seen(time, [&](const auto& fixing) { return price.product(fixing); });
  }

 private:
  template <class Formula>
  std::optional<double> seen(double time, const Formula& formula) const {
    bool is_known = true;
    const Expr value = formula([&](u32 position) {
      const std::optional<double> fixing = asset(position).observed(time);
      is_known = is_known && fixing;
      return fixing.value_or(0);
    });
    return is_known ? value.number() : std::nullopt;
  }

  const MarketData& market_;
  const TradeUnderlying& underlying_;
};

}  // namespace lockstep
