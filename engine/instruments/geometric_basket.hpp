// A trade's underlying as holdings of assets, and their geometric mean, which is lognormal where they are.
#pragma once

#include "engine/program/builder.hpp"
#include "engine/trade/trade_market.hpp"
#include "models/common/merge_times.hpp"
#include "numerics/triangle.hpp"

namespace lockstep {

// An asset, and its part of the level today.
struct Holding {
  u32 asset;
  double value;
};

inline std::vector<Holding> holdings_of(const TradeMarket& sheet) {
  const Level& level = sheet.underlying().level;
  std::vector<Level::Part> parts = level.parts;
  for (u32 asset = 0; level.parts.empty() && asset < sheet.underlying().assets.size(); ++asset)
    parts.push_back(level.price(asset));
  std::vector<Holding> holdings;
  holdings.reserve(parts.size());
  for (const Level::Part& part : parts) {
    const Expr spot = part.product([&](u32 asset) { return sheet.asset(asset).spot; });
    holdings.push_back({part.asset, level.scale(part, spot).number().value_or(0)});
  }
  return holdings;
}

// The geometric mean of the holdings, weighted by their values, as a multiple of today's.
class GeometricBasket {
 public:
  GeometricBasket(const TradeMarket& sheet, const std::vector<double>& factor)
      : sheet_(sheet), factor_(factor), holdings_(holdings_of(sheet)) {
    for (const Holding& holding : holdings_) level_ += holding.value;
  }

  double level() const { return level_; }

  struct Moments {
    double mean = 0, variance = 0;
    double expected() const { return exp(mean + variance / 2); }
  };

  // Of a sum of its logs, where each term has a time and a weight. Jumps are left out.
  Moments moments(const std::vector<TimedValue>& terms) const {
    // The steps of several assets end at the pillars of their vols too. Within a step, the loadings are constant.
    std::vector<double> ends = {terms.back().time};
    merge_before_end(ends, terms, &TimedValue::time);
    for (const Holding& holding : holdings_)
      merge_before_end(ends, variance_of(holding).pillars(), &Curve::Pillar::time);
    Moments sum;
    auto later = terms.end();
    double weight = 0;  // of the terms that a step's move counts in
    for (std::size_t i = ends.size(); i-- > 0;) {
      while (later != terms.begin() && !is_before(later[-1].time, ends[i])) weight += (--later)->value / level_;
      const double start = i == 0 ? 0 : ends[i - 1];
      std::vector<double> loadings(holdings_.size());
      for (const Holding& holding : holdings_) {
        const double variance = max(variance_of(holding).integral(start, ends[i]), 0.0);
        sum.mean +=
            weight * holding.value * (sheet_.asset(holding.asset).forward_growth(start, ends[i]) - variance / 2);
        const double* row = &factor_[triangle_row(holding.asset)];
        for (u32 k = 0; k <= holding.asset; ++k) loadings[k] += weight * holding.value * sqrt(variance) * row[k];
      }
      for (const double loading : loadings) sum.variance += loading * loading;
    }
    return sum;
  }

  Expr log_return(Moment& now) const {
    Expr sum = 0;
    for (const auto [asset, value] : holdings_) sum += value / level_ * now.log_return(asset);
    return sum;
  }

  // scale * exp(weight * the sum of its logs at `times`)
  Variable observe(const std::vector<double>& times, double weight, double scale, PayoffBuilder& payoff) const {
    const Variable sum = payoff.variable(0);
    if (holdings_.size() == 1 && times.size() == 1 && weight == 1) {
      // The payoff's own bits, so that the two cancel exactly where they are equal.
      payoff.on(times, [&](Moment& now) { now[sum] = scale * now.growth(holdings_.front().asset); });
      return sum;
    }
    payoff.on(times, [&](Moment& now) {
      for (const auto [asset, value] : holdings_) now[sum] += weight * value / level_ * now.log_return(asset);
    });
    payoff.on({times.back()}, [&](Moment& now) { now[sum] = scale * exp(now[sum]); });
    return sum;
  }

 private:
  const Curve& variance_of(Holding holding) const {
    return *sheet_.asset(holding.asset).diffusion->lognormal_variance();
  }

  const TradeMarket& sheet_;
  const std::vector<double>& factor_;
  std::vector<Holding> holdings_;
  double level_ = 0;
};

}  // namespace lockstep
