// How far a trade's inputs are bumped. Sizes come from a coarse scale, so that the trades of a book share their shifted
// markets.
#pragma once

#include "engine/greeks/payoff_profile.hpp"

namespace lockstep {

// The power of the root of 2 at or below it.
double coarse(double size);

// The steps and the weights of a difference that is central or, where only one side is in range, of the same order on
// one side.
std::vector<std::pair<double, double>> slope_points(bool is_two_sided);

// It is relative, and never takes the spot across a level that is compared today.
double largest_spot_bump(const Payoff& payoff);

// Given the range of an asset's quotes, and the share of the usual size that is wanted.
double vol_bump(double lowest, double highest, double share = 1);

// A share of the first period, and not so long that a forward drifts far against its spread.
double time_step(const BookedTrade& trade, const MarketData& market);
double particle_delay(const BookedTrade& trade);  // likewise for the start of a leverage function's particles

// Assets are positions among BookedTrade::market_assets.
class BumpSizes {
 public:
  BumpSizes(const BookedTrade& trade, const MarketData& market, const PayoffProfile& profile);

  // These two are relative.
  double delta(u32 asset) const;
  double gamma(u32 asset) const;
  // A value with steps needs large bumps against its noise. Their bias is then taken out with bumps of twice the size
  // (Richardson's extrapolation), if there is room for those. Delta shares them with gamma.
  bool is_extrapolated(u32 asset) const;
  double vol(u32 asset, double lowest, double highest) const;  // given the range of its quotes
  double rate() const;

  // Whether the value may have a kink or a step at today's spots, so that a derivative by them may not exist.
  bool may_be_singular() const;

 private:
  const AssetData& data(u32 asset) const { return market_.assets[assets_[asset]]; }
  double spread(u32 asset) const;
  double narrowness(u32 asset) const;
  double spot(u32 asset, double deviations) const;

  const BookedTrade& trade_;
  const MarketData& market_;
  const PayoffProfile& profile_;
  std::vector<u32> assets_;
  std::vector<double> spreads_, narrownesses_;
};

}  // namespace lockstep
