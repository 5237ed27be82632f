// How the level that a trade watches is made from its assets' prices.
#pragma once

#include "engine/program/expr.hpp"

namespace lockstep {

// A currency pair's price, or its inverse.
struct FxFactor {
  u32 asset;
  bool is_inverse;
};

// An asset's price or its inverse, times some FX rates: a cross, or a price in another currency.
struct Price {
  u32 asset;
  bool is_inverse = false;
  std::vector<FxFactor> rates = {};

  bool is_plain() const { return !is_inverse && rates.empty(); }

  // Of something of each asset that multiplies as prices do, like a spot or a growth.
  template <class OfAsset>
  Expr product(const OfAsset& of_asset) const {
    Expr value = of_asset(asset);
    if (is_inverse) value = 1 / value;
    for (const auto [pair, divides] : rates) value = divides ? value / of_asset(pair) : value * of_asset(pair);
    return value;
  }

  // Likewise of something that adds as their logs do.
  template <class OfAsset>
  Expr sum(const OfAsset& of_asset) const {
    Expr value = of_asset(asset);
    if (is_inverse) value = -value;
    for (const auto [pair, divides] : rates) value = divides ? value - of_asset(pair) : value + of_asset(pair);
    return value;
  }
};

// Assets are positions in Payoff::assets. A price is given as a spot and a growth, so that all that is the same on
// every path is multiplied out first. That factor is exactly 1 for a trade struck at the spot.
struct Level {
  enum class Kind { single, basket, best_of, worst_of };
  struct Part : Price {
    std::optional<double> weight = {};
  };

  // In place of an asset: the one price of a single level, without its weight.
  static constexpr u32 underlying = ~0U;

  Kind kind = Kind::single;
  std::vector<Part> parts;       // none for a script that names all its assets
  std::vector<double> initials;  // of each asset that it reads; none if prices are taken as they are
  std::vector<std::vector<FxFactor>> conversions = {};  // of each asset, in a composite trade

  bool is_plain() const { return std::ranges::all_of(parts, &Price::is_plain); }

  // What `price` takes for the one of a single level.
  u32 single() const { return is_plain() && conversions.empty() ? parts.front().asset : underlying; }

  // An asset's price as the trade reads it.
  Part price(u32 asset) const {
    if (asset == underlying) return {static_cast<const Price&>(parts.front()), std::nullopt};
    return {{asset, false, asset < conversions.size() ? conversions[asset] : std::vector<FxFactor>()}};
  }

  Expr scale(const Part& part, Expr spot) const {
    if (part.asset < initials.size()) spot = spot / initials[part.asset];
    return part.weight ? spot * *part.weight : spot;
  }

  template <class Spot, class Growth>
  Expr of(const Spot& spot, const Growth& growth) const {
    const Op join = kind == Kind::basket ? Op::add : (kind == Kind::best_of ? Op::max : Op::min);
    std::optional<Expr> level;
    for (const Part& part : parts) {
      const Expr factor = scale(part, part.product(spot));
      const Expr term = factor * part.product(growth);
      level = level ? Expr::of(join, *level, term) : term;
    }
    return level.value_or(0);
  }
};

}  // namespace lockstep
