// Gathers the vols, and interpolates them.
#include "engine/market/smile_table.hpp"

#include "engine/market/model_parameters.hpp"

namespace lockstep {

double interpolated(std::span<const TimedValue> points, double at) {
  const auto next = std::ranges::upper_bound(points, at, {}, &TimedValue::time);
  if (next == points.begin()) return next->value;
  const TimedValue last = next[-1];
  return next == points.end() ? last.value
                              : last.value + (next->value - last.value) * ((at - last.time) / (next->time - last.time));
}

SmileTable::SmileTable(const AssetInputs& inputs, const Clock& clock) {
  const auto add = [&](double time, double strike, double vol) {
    if (smiles_.empty() || smiles_.back().time != time) smiles_.push_back({time});
    smiles_.back().vols.push_back({strike, vol});
  };
  const Surface* surface = surface_of(inputs.model);
  if (is_fitted_to_quotes(inputs)) {
    const double* vol = inputs.vols.data();
    for (const QuotedSmile& smile : inputs.sheet->smiles) {
      const bool has_fresh = !std::ranges::all_of(smile.points, &QuotePoint::is_stale);
      for (const QuotePoint& point : smile.points) {
        if (!point.is_stale || !has_fresh) add(smile.time, point.strike, *vol);
        ++vol;
      }
    }
  } else if (surface != nullptr) {
    for (std::size_t i = 0; i < surface->vols.size(); ++i) {
      const double time = clock.years(surface->expiries[i]);
      for (std::size_t j = 0; j < surface->strikes.size(); ++j) add(time, surface->strikes[j], surface->vols[i][j]);
    }
  } else {
    AssetInputs copy = inputs;
    each_vol(copy, [&](double vol, const Time* expiry) {
      if (expiry != nullptr) add(clock.years(*expiry), 0, vol);
    });
  }
  std::ranges::sort(smiles_, {}, &Smile::time);
  for (Smile& smile : smiles_) std::ranges::stable_sort(smile.vols, {}, &TimedValue::time);
}

// A flat wing would leave the later expiries' forward variance with butterfly arbitrage.
double SmileTable::smile_vol(std::size_t smile, double strike) const {
  double vol = interpolated(smiles_[smile].vols, strike);
  double reached = smiles_[smile].nearest_strike(strike);
  for (const Smile& later : std::span(smiles_).subspan(smile + 1)) {
    if (reached == strike) break;
    const double further = later.nearest_strike(strike);
    if (abs(strike - further) >= abs(strike - reached)) continue;
    vol *= interpolated(later.vols, further) / interpolated(later.vols, reached);
    reached = further;
  }
  return vol;
}

double SmileTable::vol(double time, double strike) const {
  const std::size_t next = std::ranges::lower_bound(smiles_, time, {}, &Smile::time) - smiles_.begin();
  if (next == 0) return smile_vol(0, strike);
  if (next == smiles_.size()) return smile_vol(next - 1, strike);
  const auto variance = [&](std::size_t smile) {
    const double own = smile_vol(smile, strike);
    return TimedValue{smiles_[smile].time, own * own * smiles_[smile].time};
  };
  return sqrt(interpolated(std::array{variance(next - 1), variance(next)}, time) / time);
}

}  // namespace lockstep
