// Dupire's formula in implied variance, kept within bounds.
#include "models/dupire.hpp"

#include <algorithm>

#include "numerics/exp.hpp"

namespace lockstep {
namespace {

constexpr double slices_per_span = 8;
constexpr double deviations_covered = 5;  // further out, the vol is flat
constexpr double density_floor = 0.04;    // over Black's; it holds the local vol to five times the forward implied one
constexpr double least_growth = 1e-4;     // of variance in time, over its average so far
constexpr double largest_vol = 10;

Smile::Point between(const Span& span, double time, const Smile::Point& a, const Smile::Point& b) {
  const double share = (time - span.start) / (span.end - span.start);
  const auto mixed = [&](double first, double last) { return first + share * (last - first); };
  return {max(mixed(a.variance, b.variance), 1e-12 * time), mixed(a.slope, b.slope), mixed(a.curvature, b.curvature)};
}

Smile::Point implied(const Span& span, double time, double moneyness) {
  return between(span, time, span.from(moneyness), span.to(moneyness));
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
  const Smile::Point from = span.from(moneyness);
  const Smile::Point to = span.to(moneyness);
  const Smile::Point point = between(span, time, from, to);
  const double growth = (to.variance - from.variance) / (span.end - span.start);
  return max(growth, least_growth * point.variance / time) / max(relative_density(moneyness, point), density_floor);
}

// The vol at a price, which is `owed` in dividends plus a smooth part with this forward. Only that part has a vol.
double vol_at(const Span& span, double time, double price, double forward, double owed, double& moneyness) {
  const double smooth = max(price - owed, 1e-15 * price);
  moneyness = log(smooth / forward);
  return min(sqrt(local_variance(span, time, moneyness)) * smooth / price, largest_vol);
}

// On the cells of `mesh`, if there is one, and then with no roughness.
LocalVolTable::Slice tabulate(const Span& span, double start, double end, double forward, double owed,
                              const LocalVolTable::Slice* mesh) {
  constexpr u32 cells = LocalVolStep::cells;
  const auto edge = [&](double side) { return log(forward * exp(reach(span, end, side)) + owed); };
  // Cell i runs from node i - 1 to node i, and node i stands at position i + 1/2.
  const double low = mesh != nullptr ? mesh->low : edge(-1);
  const double scale = mesh != nullptr ? mesh->scale : (cells - 2) / max(edge(1) - low, 1e-9);
  LocalVolTable::Slice slice = {end, low, scale, 0.5 - low * scale, {}, 0};
  double weight = 0;
  double weights = 0;
  double left = 0;
  for (u32 i = 0; i < cells; ++i) {
    double right = left;
    double moneyness = 0;
    if (i + 1 < cells) right = vol_at(span, (start + end) / 2, exp(low + i / scale), forward, owed, moneyness);
    if (i + 1 < cells && mesh == nullptr) {
      const Smile::Point point = implied(span, end, moneyness);
      weight = exp(-moneyness * moneyness / (2 * point.variance)) *
               std::clamp(relative_density(moneyness, point), density_floor, 1.0);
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
    const Slice* mesh = mesh_ != nullptr ? &mesh_->slices_.at(slices_.size()) : nullptr;
    if (mesh != nullptr) {
      const Span& other = mesh_->surface_.spans[span - surface_.spans.begin()];
      const bool is_same = other.from.knots() == span->from.knots() && other.to.knots() == span->to.knots() &&
                           mesh_->surface_.forward(end) == surface_.forward(end) &&
                           mesh_->surface_.forward(span->end) == surface_.forward(span->end);
      if (is_same) {
        slices_.push_back(*mesh);
        continue;
      }
    }
    Slice slice = tabulate(*span, start, end, max(forward, 1e-6), surface_.forward(start) - forward, mesh);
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
