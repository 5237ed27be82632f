// The shifts of the shocks, and the joint residuals of several rates.
#include "engine/plan/links.hpp"

#include "engine/market/short_rate.hpp"
#include "models/common/correlation.hpp"

namespace lockstep {
namespace {

std::vector<FxLeg> route_at(u32 asset, const PathSpec& paths, const MarketData& market) {
  return paths.measure.route_of(market.assets[paths.assets[asset]], market);
}

// From the factor where it has both, since that may be of a repaired matrix.
double correlation_with(u32 asset, u32 pair, const PathSpec& paths, const MarketData& market) {
  const u32 other = position_among(paths.assets, pair);
  if (other == paths.assets.size()) return market.correlations.between(paths.assets[asset], pair).value();
  return correlation_between(asset, other, *paths.correlation);
}

void write_shifts(const AssetLayout& asset, const PathSpec& paths, const MarketData& market, Batch& batch) {
  for (const FxLeg leg : route_at(asset.first.asset, paths, market)) {
    const double slope = -leg.power() * correlation_with(asset.first.asset, leg.pair, paths, market);
    const AssetData& pair = market.assets[leg.pair];
    const Curve* const variance = is_driver(pair) ? nullptr : pair.diffusion->lognormal_variance();
    const u32 driver = position_among(batch.layout.drivers, position_among(paths.assets, leg.pair));
    double* numbers = &batch.step_numbers[asset.first.number + asset.shape.links_offset()];
    for (u32 step = 0; step < batch.steps(); ++step, numbers += batch.step_size) {
      if (variance == nullptr) {
        numbers[1 + driver] = slope;
      } else {
        numbers[0] += slope * sqrt(max(variance->integral(paths.edges[step], paths.edges[step + 1]), 0.0));
      }
    }
  }
}

// Rates whose shocks are correlated have correlated residuals too. Cholesky's method runs from the last rate back, so
// that each takes its own normal and those of the later ones.
void write_residuals(const PathSpec& paths, const MarketData& market, Batch& batch) {
  const u32 count = batch.layout.rates;
  const u32 first = batch.layout.first_rate().asset;
  const auto model = [&](u32 rate) -> const HullWhiteModel& {
    return rate_model_of(market.assets[paths.assets[first + rate]]);
  };
  std::vector<double> loadings(std::size_t{count} * count);  // at vols of 1
  const auto factorise = [&](double length) {
    for (u32 i = count; i-- > 0;) {
      for (u32 j = count; j-- > i;) {
        double rest = correlation_with(first + i, paths.assets[first + j], paths, market) *
                      residual_covariance(model(i).reversion(), model(j).reversion(), length);
        const double whole = abs(rest);
        for (u32 k = j + 1; k < count; ++k) rest -= loadings[i * count + k] * loadings[j * count + k];
        const double pivot = loadings[j * count + j];
        loadings[i * count + j] = i == j ? (rest > 1e-12 * whole ? sqrt(rest) : 0) : (pivot > 0 ? rest / pivot : 0);
      }
    }
  };
  double length = 0;
  for (u32 step = 0; step < batch.steps(); ++step) {
    if (!is_future(batch.times[step])) continue;
    if (const double own = paths.edges[step + 1] - paths.edges[step]; abs(own - length) > 1e-12 * length)
      factorise(length = own);
    for (u32 i = 0; i + 1 < count; ++i) {
      const auto& [shape, offsets] = batch.layout.assets[first + i];
      const double vol = model(i).vol_before(batch.times[step]);
      double* numbers = &batch.step_numbers[std::size_t{step} * batch.step_size + offsets.number];
      numbers[offsetof(HullWhiteStep, residual_loading) / sizeof(double)] = vol * loadings[i * count + i];
      numbers += shape.links_offset() + shape.links.loadings();
      for (u32 j = i + 1; j < count; ++j, numbers += 2) {
        numbers[0] = vol * loadings[i * count + j];
        numbers[1] = -model(i).reversion() * numbers[0];
      }
    }
  }
}

}  // namespace

StateLayout lay_out_assets(const PathSpec& paths, const MarketData& market) {
  StateLayout layout;
  if (!paths.measure.is_linked) {
    for (const u32 asset : paths.assets) layout.add(market.assets[asset].shape());
    return layout;
  }
  const auto count = static_cast<u32>(paths.assets.size());
  layout.rates = paths.measure.rates;
  std::vector<bool> is_shifted(count);
  std::vector<bool> is_driven(count);
  for (u32 asset = 0; asset < count; ++asset) {
    for (const FxLeg leg : route_at(asset, paths, market)) {
      is_shifted[asset] = true;
      if (!is_driver(market.assets[leg.pair])) continue;
      is_driven[asset] = true;
      const u32 driver = position_among(paths.assets, leg.pair);
      if (std::ranges::count(layout.drivers, driver) == 0) layout.drivers.push_back(driver);
    }
  }
  const auto rate_of = [&](std::optional<u32> currency) -> u32 {
    if (!currency) return 0;
    return 1 + position_among(paths.assets, market.short_rate(*currency)) - (count - layout.rates);
  };
  for (u32 asset = 0; asset < count; ++asset) {
    const AssetData& data = market.assets[paths.assets[asset]];
    const auto [earned, forgone] = random_currencies(data, market);
    AssetShape shape = data.shape();
    shape.links = {.earns = rate_of(earned),
                   .forgoes = rate_of(forgone),
                   .is_shifted = is_shifted[asset],
                   .drivers = is_driven[asset] ? static_cast<u32>(layout.drivers.size()) : 0,
                   .later_rates = data.is_rate() ? count - 1 - asset : 0};
    layout.add(shape);
  }
  return layout;
}

void write_links(const PathSpec& paths, const MarketData& market, Batch& batch) {
  for (const AssetLayout& asset : batch.layout.assets) {
    if (asset.shape.links.is_shifted) write_shifts(asset, paths, market, batch);
  }
  if (batch.layout.rates > 1) write_residuals(paths, market, batch);
}

Jumps jumps_of(u32 asset, const PathSpec& paths, const MarketData& market) {
  const Jumps& own = *market.assets[paths.assets[asset]].jumps;
  const bool is_inverted = paths.measure.is_linked && paths.measure.inverts(paths.assets[asset], market);
  return is_inverted ? seen_from_base(own) : own;
}

}  // namespace lockstep
