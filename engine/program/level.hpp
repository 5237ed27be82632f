// How the level that a trade watches is made from its assets' prices.
#pragma once

#include "engine/program/expr.hpp"

namespace lockstep {

// Assets are positions in Payoff::assets. A price is given as a spot and a growth, so that all that is the same on
// every path is multiplied out first. That factor is exactly 1 for a trade struck at the spot.
struct Level {
  enum class Kind { single, basket, best_of, worst_of };
  struct Part {
    u32 asset;
    std::optional<double> weight = {};
  };

  Kind kind = Kind::single;
  std::vector<Part> parts;       // none for a script that names all its assets
  std::vector<double> initials;  // of each asset; none if prices are taken as they are

  Expr scale(const Part& part, Expr spot) const {
    if (!initials.empty()) spot = spot / initials[part.asset];
    return part.weight ? spot * *part.weight : spot;
  }

  template <class Spot, class Growth>
  Expr of(const Spot& spot, const Growth& growth) const {
    const Op join = kind == Kind::basket ? Op::add : (kind == Kind::best_of ? Op::max : Op::min);
    std::optional<Expr> level;
    for (const Part& part : parts) {
      const Expr factor = scale(part, spot(part.asset));
      const Expr term = factor * growth(part.asset);
      level = level ? Expr::of(join, *level, term) : term;
    }
    return level.value_or(0);
  }
};

}  // namespace lockstep
