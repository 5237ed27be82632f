// Dupire's formula in implied variance , kept within bounds.
#include "models/dupire.hpp"

#include <algorithm>

#include "numerics/exp.hpp"

namespace lockstep {
namespace {

constexpr double slices_per_span = 8;
constexpr double deviations_covered = 5;  // further out, the vol is flat
constexpr double least_density = 0.04;    // over Black's; it holds the local vol to five times the forward implied one
constexpr double least_growth = 1e-4;     // of variance in time, over its average so far
constexpr double largest_vol = 10;

Smile::Point implied(const Span& span, double time, double moneyness) {
  const double share = (time - span.start) / (span.end - span.start);
  const auto between = [&](double a, double b) { return a + share * (b - a); };
  const Smile::Point a = span.from(moneyness);
  const Smile::Point b = span.to(moneyness);
  return {max(between(a.variance, b.variance), 1e-12 * time), between(a.slope, b.slope),
          between(a.curvature, b.curvature)};
}

// The moneyness that lies deviations_covered from the forward, at its own implied variance.
double reach(const Span& span, double time, double side) {
  const double furthest = min(3 * deviations_covered * sqrt(implied(span, time, 0).variance), 30.0);
  double distance = 0;
  for (int i = 0; i < 8; ++i) {
    const double variance = implied(span, time, side * distance).variance;
    distance = min(deviations_covered * sqrt(variance) + variance / 2, furthest);
  }
  return side * distance;
}

double local_variance(const Span& span, double time, double moneyness) {
  const Smile::Point point = implied(span, time, moneyness);
  const double growth = (span.to(moneyness).variance - span.from(moneyness).variance) / (span.end - span.start);
  return max(growth, least_growth * point.variance / time) / max(relative_density(moneyness, point), least_density);
}

// The price is `owed` in dividends plus a smooth part with this forward, and only that part has a vol.
LocalVolTable::Slice tabulate(const Span& span, double start, double end, double forward, double owed) {
  constexpr u32 cells = LocalVolStep::cells;
  const double low = log(forward * exp(reach(span, end, -1)) + owed);
  const double high = log(forward * exp(reach(span, end, 1)) + owed);
  // Cell i runs from node i - 1 to node i, and node i stands at position i + 1/2.
  const double scale = (cells - 2) / max(high - low, 1e-9);
  LocalVolTable::Slice slice = {end, scale, 0.5 - low * scale, {}, 0};
  double weight = 0;
  double weights = 0;
  double left = 0;
  for (u32 i = 0; i < cells; ++i) {
    double right = left;
    if (i + 1 < cells) {
      const double price = exp(low + i / scale);
      const double smooth = max(price - owed, 1e-15 * price);
      const double moneyness = log(smooth / forward);
      right = min(sqrt(local_variance(span, (start + end) / 2, moneyness)) * smooth / price, largest_vol);
      const Smile::Point point = implied(span, end, moneyness);
      weight = exp(-moneyness * moneyness / (2 * point.variance)) *
               std::clamp(relative_density(moneyness, point), least_density, 1.0);
    }
    const double slope = i == 0 ? 0 : right - left;
    slice.cells.insert(slice.cells.end(), {right - slope * (i + 0.5), slope});
    left = right;
    weights += weight;
    slice.roughness += weight * slope * slope;
  }
  slice.roughness *= scale * scale * (end - start) / max(weights, 1e-300);
  return slice;
}

}  // namespace

std::size_t LocalVolTable::extend(double time) {
  const std::size_t before = slices_.size();
  while (slices_.empty() || is_before(slices_.back().end, time)) {
    const double start = slices_.empty() ? 0 : slices_.back().end;
    const auto span = std::partition_point(surface_.spans.begin(), surface_.spans.end() - 1,
                                           [&](const Span& other) { return !is_before(start, other.end); });
    const bool quoted = span + 1 != surface_.spans.end();
    double end = start + max(quoted ? (span->end - span->start) / slices_per_span : start / 4, 2 * time_tolerance);
    if (quoted && !is_before(end, span->end)) end = span->end;
    const auto dividend = std::partition_point(surface_.dividends.begin(), surface_.dividends.end(),
                                               [&](TimedValue other) { return !is_before(start, other.time); });
    if (dividend != surface_.dividends.end()) end = min(end, dividend->time);
    const double forward = surface_.forward(quoted ? span->end : start);
    Slice slice = tabulate(*span, start, end, max(forward, 1e-6), surface_.forward(start) - forward);
    if (!slices_.empty()) slice.roughness += slices_.back().roughness;
    slices_.push_back(std::move(slice));
  }
  return slices_.size() - before;
}

double LocalVolTable::roughness(double time) const {
  const std::span<const Slice> slices = until(time);
  const Slice& last = slices.back();
  const auto [start, before] =
      slices.size() > 1 ? std::pair((&last - 1)->end, (&last - 1)->roughness) : std::pair(0.0, 0.0);
  return before + (last.roughness - before) * (time - start) / (last.end - start);
}

std::span<const LocalVolTable::Slice> LocalVolTable::until(double time) const {
  const auto last = std::partition_point(slices_.begin(), slices_.end() - 1,
                                         [&](const Slice& slice) { return is_before(slice.end, time); });
  return {slices_.begin(), last + 1};
}

}  // namespace lockstep
