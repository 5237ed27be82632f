// The features and the basis that suit a call or a put.
#pragma once

#include "engine/exercise/features.hpp"

namespace lockstep {

// Whether the asset's mean at `end` is its price at `start`, grown as AssetData::forward_growth says.
bool keeps_forward(const AssetData& asset, double start, double end);

// Roughly, of the level at `time`, as a share of the sum of its parts' sizes.
double level_deviation(const TradeMarket& market, const std::vector<double>& correlation, double time);

class VanillaFeatures final : public Features {
 public:
  VanillaFeatures(const Payoff& payoff, const TradeMarket& market, const std::vector<double>& correlation,
                  std::vector<double> ratios, std::size_t steps);

  const VanillaOption& option() const { return *right().vanilla; }
  const std::vector<double>& discounts() const { return discounts_; }  // times its size
  bool has_exact_european() const { return is_exact_; }
  double level() const { return level_; }                                       // today
  double log_ratio() const { return ratios().empty() ? 0 : log(ratios()[0]); }  // of one asset
  double european_today() const;

  ExerciseValues exercise_values(const std::vector<Expr>& features, const DateScales& rule,
                                 const OnDate& on_date) const override;

  // For a boundary. It has no basis.
  ExerciseValues boundary_values(Moment& now) const;

 private:
  void add_own_features(const PathState& path, std::vector<Expr>& features) const override;
  Expr floor_of(const OfAsset& growth, const OnDate& on_date) const;

  std::vector<double> discounts_, units_;
  std::vector<double> inverse_spreads_;  // of the level, from each date to the expiry
  double level_;
  bool is_exact_;
};

}  // namespace lockstep
