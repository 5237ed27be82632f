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

// That of the whole trade, or of what an offer gains if that is more. A loss counts only where nothing else does.
double size_at_stake(const TraceTable& seen, std::span<const double> totals, const FeatureSet& set, std::size_t dates) {
  const auto size_of = [](std::span<const double> values, double least) {
    const auto [mean, deviation] = spread_of(values, [&](u64 path) { return values[path] > least; });
    return abs(mean) + deviation;
  };
  for (const double least : {0.0, -infinity()}) {
    double size = size_of(totals, -infinity());
    for (std::size_t date = 0; date + 1 < dates; ++date)
      size = max(size, size_of(seen.at(date, set.scaled() - 1), least));
    if (size > 0 && is_finite(size)) return size;
  }
  return 1;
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
  if (set.has_gain) rule.unit = size_at_stake(seen, paths.events.back().results.at(0, set.stored() - 1), set, dates);
  const auto is_open = [&](double gain) { return gain > -hopeless_loss * rule.unit; };
  for (std::size_t date = 0; date < dates - (set.has_gain ? 1 : 0); ++date) {
    const std::span<const double> gains = seen.at(date, set.scaled() - 1);
    const bool takes_all = features.right().is_two_sided() || std::ranges::count_if(gains, is_open) < fewest_open;
    for (u32 i = 0; i < set.scaled(); ++i) {
      const auto counts = [&](u64 path) {
        return !set.has_gain || (takes_all && i + 1 < set.scaled()) || is_open(gains[path]);
      };
      const auto [mean, deviation] = spread_of(seen.at(date, i), counts);
      rule.centres[i][date] = mean;
      rule.scales[i][date] = deviation > 0 ? 1 / deviation : 0;
    }
  }
  if (!set.has_gain) return rule;

  for (u32 i = 0; i < set.scaled(); ++i) fill_scales(rule.centres[i], rule.scales[i]);
  rule.floors.resize(dates);
  return rule;
}

}  // namespace lockstep
