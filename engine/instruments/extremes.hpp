// The highest and the lowest price between the points of a path.
#pragma once

#include "engine/instruments/past.hpp"

namespace lockstep {

// `side` is 1 for the highest and -1 for the lowest.
inline Expr further(double side, Expr a, Expr b) { return side > 0 ? max(a, b) : min(a, b); }

// In a continuous event: the log return at the extreme of the step. Here and below, an asset is as for Level::price.
Expr extreme_of_step(Moment& now, u32 asset, double side);

// The extremes that a script's events read, each since that event's previous time.
class ScriptExtremes {
 public:
  // Each of these comes before the script's own events. The first interval begins at `start`, or else today.
  void add(std::size_t event, u32 asset, int side, std::optional<double> start, const std::vector<double>& times,
           const TermSheet& sheet, PayoffBuilder& payoff);
  void watch(PayoffBuilder& payoff) const;

  // In that event. The first only reads, and the second begins the next interval.
  Expr read(std::size_t event, u32 asset, int side, Moment& now) const;
  void restart(std::size_t event, Moment& now) const;

  // The first past fixing that would count if an interval with no start had begun earlier.
  std::optional<double> fixing_in_doubt() const { return in_doubt_; }

 private:
  struct Extreme {
    Variable so_far;
    double start, end;
  };

  std::map<std::tuple<std::size_t, u32, int>, Extreme> extremes_;  // by event, asset and side
  std::optional<double> in_doubt_;
};

}  // namespace lockstep
