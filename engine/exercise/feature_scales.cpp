// Means and standard deviations, date by date.
#include "engine/exercise/feature_scales.hpp"

#include "engine/cpu/trace.hpp"

namespace lockstep {
namespace {

constexpr u32 scaling_pairs = chunk_lanes;
constexpr std::ptrdiff_t fewest_open = 8;  // paths with an offer, if only those are to set a date's scales

struct Spread {
  double mean = 0;
  double deviation = 0;  // 0 if it is no more than rounding
};

template <class Counts>
Spread spread_of(std::span<const double> values, const Counts& counts) {
  double paths = 0;
  double sum = 0;
  double squares = 0;
  for (u32 k = 0; k < values.size(); ++k) {
    const u64 path = by_halves(k, scaling_pairs);
    if (!is_finite(values[path]) || !counts(path)) continue;
    ++paths;
    sum += values[path];
    squares += values[path] * values[path];
  }
  const double mean = paths > 0 ? sum / paths : 0;
  const double variance = squares / max(paths, 1.0) - mean * mean;
  return {mean, variance > 1e-13 * mean * mean ? sqrt(variance) : 0};
}

// So few paths may all miss a knock-in that the others meet. A feature that they saw stand still is then scaled as on
// its other dates, or else by its size.
void fill_scales(const ByDate& centres, ByDate& scales) {
  double least = infinity();
  for (const double scale : scales) least = scale > 0 ? min(scale, least) : least;
  for (std::size_t date = 0; date < scales.size(); ++date) {
    if (scales[date] == 0) scales[date] = is_finite(least) ? least : 1 / (centres[date] != 0 ? abs(centres[date]) : 1);
  }
}

}  // namespace

RegressionRule feature_scales(const Batch& training, const Features& features, const Stages& stages,
                              Progress& progress) {
  const FeatureSet& set = features.set();
  const std::size_t dates = features.dates().size();
  TraceRequest request;
  for (const Batch::PlacedEvent& event : training.events) request.events.push_back(event.code->outputs);
  const Trace paths = trace(training, {0, 2 * scaling_pairs}, request, stages, progress);
  const TraceTable& seen = paths.events[paths.events.size() - (set.has_gain ? 2 : 1)].results;

  RegressionRule rule = {
      .centres = {set.scaled(), ByDate(dates)}, .scales = {set.scaled(), ByDate(dates)}, .weights = {}};
  for (std::size_t date = 0; date < dates - (set.has_gain ? 1 : 0); ++date) {
    const std::span<const double> gains = seen.at(date, set.scaled() - 1);
    const bool takes_all = !set.has_gain || features.right().is_two_sided() ||
                           std::ranges::count_if(gains, is_finite<double>) < fewest_open;
    for (u32 i = 0; i < set.scaled(); ++i) {
      const auto [mean, deviation] =
          spread_of(seen.at(date, i), [&](u64 path) { return takes_all || is_finite(gains[path]); });
      rule.centres[i][date] = mean;
      rule.scales[i][date] = deviation > 0 ? 1 / deviation : 0;
    }
  }
  if (!set.has_gain) return rule;

  for (u32 i = 0; i < set.scaled(); ++i) fill_scales(rule.centres[i], rule.scales[i]);
  rule.floors.resize(dates);
  const auto size_of = [](std::span<const double> values) {
    const auto [mean, deviation] = spread_of(values, [](u64) { return true; });
    return abs(mean) + deviation;
  };
  rule.unit = size_of(paths.events.back().results.at(0, set.stored() - 1));
  for (std::size_t date = 0; date + 1 < dates; ++date)
    rule.unit = max(rule.unit, size_of(seen.at(date, set.scaled() - 1)));
  if (rule.unit == 0 || !is_finite(rule.unit)) rule.unit = 1;
  return rule;
}

}  // namespace lockstep
