// The error must be small enough, and fit to be trusted.
#include "engine/run/tolerance.hpp"

namespace lockstep {

bool is_random(const BookedTrade& trade, const MarketData& market) {
  return std::ranges::any_of(trade.payoff.assets, [&](u32 asset) { return market.assets[asset].is_random(); });
}

bool meets_tolerance(const BookedTrade& trade, const MarketData& market, const Estimate& estimate) {
  const double tolerance = trade.sampling.tolerance / abs(trade.scale());
  if (trade.sampling.tolerance == 0 || estimate.error > tolerance) return false;
  if (!is_random(trade, market)) return true;
  // The error of a few replicates is noisy, and a run that stopped at its first low one would understate it.
  if (trade.sampling.replicates > 1 && estimate.error_before > 1.5 * tolerance) return false;
  // A payoff may all but equal its control. What no path has shown yet is then too rare to matter.
  const double unseen = 10 * abs(estimate.mean) / static_cast<double>(estimate.samples * trade.sampling.replicates);
  return (estimate.is_settled && estimate.paid >= fewest_paid) || (estimate.is_controlled && unseen <= tolerance);
}

}  // namespace lockstep
