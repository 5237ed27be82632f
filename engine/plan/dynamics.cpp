// The steps of each model.
#include "engine/plan/dynamics.hpp"

#include <cstring>

#include "numerics/log.hpp"
#include "rng/box_muller.hpp"

namespace lockstep {

AssetShape shape_of(const AssetData& /*asset*/) { return {Diffusion::black_scholes, false}; }

std::size_t dynamics_bytes(const MarketData& market, const std::vector<u32>& assets, const std::vector<double>& grid) {
  std::size_t numbers = assets.size() * assets.size() / 2;
  for (const u32 asset : assets) numbers += grid.size() * shape_of(market.assets[asset]).step_size();
  return numbers * sizeof(double);
}

void write_dynamics(const MarketData& market, const std::vector<u32>& assets, Batch& batch) {
  const AssetData& asset = market.assets[assets.front()];
  batch.header = {asset.spot, log(asset.spot), 0, 1};
  double reach = 0;
  for (u32 i = 0; i < batch.steps(); ++i) {
    const double start = i == 0 ? 0 : batch.times[i - 1];
    const double end = batch.times[i];
    const double carry = market.rate.integral(start, end) - asset.yield.integral(start, end);
    const auto step = BlackScholesStep::over(carry, max(asset.variance.integral(start, end), 0.0));
    std::memcpy(&batch.rows[std::size_t{i} * batch.row_size], &step, sizeof step);
    reach += abs(step.drift) + largest_normal * step.deviation;
  }
  batch.assets.front().moderate = reach < moderate_exponent;
}

}  // namespace lockstep
