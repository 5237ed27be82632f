// What a fit sees of the quotes, and which fits a model takes.
#include "engine/market/asset_fit.hpp"

#include <algorithm>

#include "engine/market/misfits.hpp"

namespace lockstep {
namespace {

// In vol: of a quote without a spread, and the least for one with.
constexpr double plain_tolerance = 5e-4;
constexpr double least_tolerance = 1e-4;

// From 0 to 1, with no kink.
double resolved_share(double value) {
  if (value >= resolved_time_value) return 1;
  const double share = log(max(value / least_time_value, 1.0)) / log(resolved_time_value / least_time_value);
  return share * share * (3 - 2 * share);
}

}  // namespace

VolQuotes vol_quotes_of(const AssetInputs& inputs, const AssetData& asset) {
  VolQuotes quotes = {{}, asset.deflated_dividends()};
  const double* next_vol = inputs.vols.data();
  for (const auto& [expiry, time, points] : inputs.sheet->smiles) {
    SmileQuotes& smile = quotes.smiles.emplace_back(SmileQuotes{time, {}});
    const double forward = asset.forward(time);
    for (const QuotePoint& point : points) {
      const double moneyness = log(point.strike / forward);
      const double vol = max(*next_vol++, point.vol / 100);  // a bump may take a low one past 0
      const double tolerance =
          point.spread ? max((point.spread->second - point.spread->first) / 2, least_tolerance) : plain_tolerance;
      const double share = point.is_stale ? 0 : resolved_share(time_value(moneyness, vol * vol * time));
      smile.quotes.push_back({moneyness, vol, tolerance, point.weight * share});
    }
  }
  return quotes;
}

std::shared_ptr<const AssetFit> fit_asset(AssetInputs& inputs, bool has_local_vol, const AssetData& asset,
                                          const Recheck& recheck, CheckedQuotes& checked) {
  const auto fit = std::make_shared<AssetFit>(
      AssetFit{vol_quotes_of(inputs, asset), {inputs.model, inputs.fitted_keys, checked.variance}});
  if (const AssetFit* before = recheck.before != nullptr ? recheck.before->fit.get() : nullptr) {
    fit->local_vol = before->local_vol;
    fit->parameters = before->parameters;
  }
  fit->change = recheck.change;
  const Calibrator* const calibrator = recheck.calibrator;
  if (!recheck.keeps_fit) {
    if (has_local_vol) fit->local_vol = calibrator->local_vol(fit->quotes, fit->local_vol);
    if (!has_local_vol || !inputs.fitted_keys.empty()) {
      fit->parameters = calibrator->parameters(fit->model, fit->quotes, fit->parameters);
      Model fitted = fit->parameters.fit->model;  // the cache does not know the keys that cannot be fitted
      const std::vector<FitNumber> found = fit_numbers(fitted);
      for (std::size_t i = 0; const FitNumber& number : fit_numbers(inputs.model)) {
        if (number.value != nullptr) *number.value = *found[i].value;
        ++i;
      }
    }
    if (recheck.change != Change::bump)
      fit->misfits = find_misfits(*fit, inputs, asset.name, recheck.change == Change::none);
  }
  if (has_local_vol) {
    const auto vol = std::make_shared<FittedVol>(*fit->local_vol.fit->vol);
    vol->dividends = fit->quotes.dividends;
    checked.fitted_vol = vol;
    checked.delay = {inputs.delay, inputs.delay * asset.carry(0, time_tolerance) / time_tolerance};
    checked.run_particles = [calibrator](const ParticleTask& task) { return calibrator->particle_means(task); };
  }
  return fit;
}

std::size_t extend_tables(AssetData& asset, double end) {
  if (!asset.diffusion->has_particles() || asset.fit->change > Change::scenario)
    return asset.diffusion->extend_tables(end);
  const std::vector<SmileQuotes>& smiles = asset.fit->quotes.smiles;
  const auto next = std::partition_point(smiles.begin(), smiles.end() - 1,
                                         [&](const SmileQuotes& smile) { return is_before(smile.expiry, end); });
  const std::size_t bytes = asset.diffusion->extend_tables(max(end, next->expiry + 4 * time_tolerance));
  if (bytes > 0) asset.particle_misfits = find_particle_misfits(asset);
  return bytes;
}

}  // namespace lockstep
