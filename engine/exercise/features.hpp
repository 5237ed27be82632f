// What an exercise rule looks at, and the terms of its regression (Longstaff and Schwartz 2001).
#pragma once

#include "engine/exercise/rule.hpp"
#include "engine/job/trade_market.hpp"
#include "engine/program/builder.hpp"

namespace lockstep {

// What is stored of a path on each date, in this order.
struct FeatureSet {
  explicit FeatureSet(const TradeMarket& market);

  // For one asset, its log return. Otherwise the level, and then the next best or worst, or a basket's largest part.
  u32 levels;
  bool has_variance;  // of the leading asset, or the mean over a basket
  bool has_floor;     // see Appraisal; that of one asset follows from its log return

  u32 scaled() const { return levels + u32{has_variance}; }
  u32 size() const { return scaled() + u32{has_floor}; }
};

u64 training_bytes(const FeatureSet& features, std::size_t dates, u64 paths);

// Turns a value for each date into that of the date in hand.
using OnDate = std::function<Expr(std::vector<double>)>;

inline OnDate each_in(Moment& now) {
  return [&now](std::vector<double> values) { return now.each(std::move(values)); };
}

// Columns whose values are set later.
inline std::vector<Expr> placeholders(Moment& now, std::size_t count) {
  std::vector<Expr> columns;
  while (columns.size() < count) columns.push_back(now.each({}));
  return columns;
}

// A path on one date. The amounts are present values.
struct Appraisal {
  Expr gain = 0;      // from exercise; below 0 out of the money
  Expr european = 0;  // of one asset: exact under Black-Scholes without cash dividends, and otherwise near
  Expr floor = 0;     // what holding on is sure to be worth
  Expr unit = 1;      // of the regression's target
  std::vector<Expr> terms;

  Expr could_pay() const { return gain > floor + 1e-12 * unit; }
  Expr continuation(const std::vector<Expr>& weights) const;
};

class Features {
 public:
  // `market` is the one that the rule is trained in. If the paths start from other spots, `ratios` has each over that
  // market's, so that the rule stays the same function of the prices.
  Features(const ExerciseRight& right, const TradeMarket& market, std::vector<double> ratios);

  const ExerciseRight& right() const { return right_; }
  const TradeMarket& market() const { return market_; }
  const FeatureSet& set() const { return set_; }
  const std::vector<double>& dates() const { return *right_.dates; }
  const std::vector<double>& payments() const { return payments_; }

  const std::vector<double>& units() const { return units_; }  // see Appraisal

  bool has_one_factor() const { return set_.size() == 1; }
  bool has_exact_european() const { return is_exact_; }
  double level() const { return level_; }                                     // today
  double log_ratio() const { return ratios_.empty() ? 0 : log(ratios_[0]); }  // of one asset
  double european_today() const;

  // In an event on all the dates.
  std::vector<Expr> observe(Moment& now) const;

  // The rule needs no weights yet. `european` saves working it out again.
  Appraisal appraise(const std::vector<Expr>& features, const Rule& rule, const OnDate& on_date,
                     std::optional<Expr> european = {}) const;

 private:
  template <class Function>
  std::vector<double> by_date(const Function& function) const;
  Expr next_growth(u32 asset, Expr growth, const OnDate& on_date) const;
  Expr floor_from(Expr next_level, const OnDate& on_date) const;
  Expr european_from(Expr growth, const std::vector<Expr>& features, const OnDate& on_date) const;

  const ExerciseRight& right_;
  const TradeMarket& market_;
  std::vector<double> ratios_;
  FeatureSet set_;
  std::vector<double> payments_, discounts_, units_;
  double level_;
  bool is_exact_;
};

}  // namespace lockstep
