// Dupire's formula in implied variance, kept within bounds.
#include "models/local_vol/dupire.hpp"

#include <algorithm>
#include <tuple>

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

using Slice = LocalVolTable::Slice;

// What the vol at a node is made from. Only the smooth part of the price has a vol.
struct Node {
  Node(const Span& given, const Slice& slice, u32 index)
      : Node(given, (slice.start + slice.end) / 2, exp(slice.low + index / slice.scale), slice.forward, slice.owed) {}

  Node(const Span& given, double middle, double whole, double forward, double owed)
      : span(given),
        time(middle),
        price(whole),
        smooth(max(price - owed, 1e-15 * price)),
        moneyness(log(smooth / forward)),
        from(span.from(moneyness)),
        to(span.to(moneyness)) {}

  double vol() const {
    const Smile::Point point = between(span, time, from, to);
    const double growth = (to.variance - from.variance) / (span.end - span.start);
    const double variance =
        max(growth, least_growth * point.variance / time) / max(relative_density(moneyness, point), density_floor);
    return min(sqrt(variance) * smooth / price, largest_vol);
  }

  const Span& span;
  double time, price, smooth, moneyness;
  Smile::Point from, to;
};

void place_nodes(const Span& span, Slice& slice) {
  const auto edge = [&](double side) { return log(slice.forward * exp(reach(span, slice.end, side)) + slice.owed); };
  slice.low = edge(-1);
  slice.scale = (LocalVolTable::nodes - 1) / max(edge(1) - slice.low, 1e-9);
  slice.offset = 0.5 - slice.low * slice.scale;
}

// Appends the cells, and sets the slice's own roughness.
void tabulate(const Span& span, Slice& slice, std::vector<double>& cells) {
  constexpr u32 nodes = LocalVolTable::nodes;
  double weight = 0;
  double weights = 0;
  double left = 0;
  for (u32 i = 0; i <= nodes; ++i) {
    double right = left;
    if (i < nodes) {
      const Node node(span, slice, i);
      const Smile::Point point = between(span, slice.end, node.from, node.to);
      right = node.vol();
      weight = exp(-node.moneyness * node.moneyness / (2 * point.variance)) *
               std::clamp(relative_density(node.moneyness, point), density_floor, 1.0);
    }
    const double slope = i == 0 ? 0 : right - left;
    cells.insert(cells.end(), {right - slope * (i + 0.5), slope});
    left = right;
    weights += weight;
    slice.roughness += weight * slope * slope;
  }
  slice.roughness *= slice.scale * slice.scale * (slice.end - slice.start) / max(weights, 1e-300);
}

}  // namespace

std::size_t LocalVolTable::extend(double time) {
  const std::size_t before = slices_.size();
  while (slices_.empty() || is_before(slices_.back().end, time)) {
    const double start = slices_.empty() ? 0 : slices_.back().end;
    const auto span = std::partition_point(surface_->spans.begin(), surface_->spans.end() - 1,
                                           [&](const Span& other) { return !is_before(start, other.end); });
    const bool quoted = span + 1 != surface_->spans.end();
    double end = start + max(quoted ? (span->end - span->start) / slices_per_span : start / 4, 2 * time_tolerance);
    if (quoted && !is_before(end, span->end)) end = span->end;
    const auto dividend = std::partition_point(surface_->dividends.begin(), surface_->dividends.end(),
                                               [&](TimedValue other) { return !is_before(start, other.time); });
    if (dividend != surface_->dividends.end()) end = min(end, dividend->time);
    const double forward = surface_->forward(quoted ? span->end : start);
    Slice slice = {.start = start,
                   .end = end,
                   .span = static_cast<std::size_t>(span - surface_->spans.begin()),
                   .forward = max(forward, 1e-6),
                   .owed = surface_->forward(start) - forward};
    if (mesh_ == nullptr || slices_.size() >= mesh_->slices_.size()) {
      place_nodes(*span, slice);
    } else {
      const Slice& other = mesh_->slices_[slices_.size()];
      std::tie(slice.low, slice.scale, slice.offset) = std::tie(other.low, other.scale, other.offset);
    }
    slices_.push_back(slice);
  }
  if (mesh_ == nullptr && before < slices_.size()) fill(before);
  return slices_.size() - before;
}

// The cells are made afresh if anything else still holds them.
void LocalVolTable::fill(std::size_t first) {
  using Cells = std::vector<double>;
  const auto cells = cells_.use_count() == 1 ? std::const_pointer_cast<Cells>(cells_)
                                             : std::make_shared<Cells>(cells_ ? *cells_ : Cells());
  for (std::size_t i = first; i < slices_.size(); ++i) {
    tabulate(surface_->spans[slices_[i].span], slices_[i], *cells);
    if (i > 0) slices_[i].roughness += slices_[i - 1].roughness;
  }
  cells_ = cells;
}

// By differences, each over a small share of the number's usual size.
LocalVolTable::NodeSlopes LocalVolTable::slopes_at(const Slice& slice, u32 node) const {
  constexpr double share = 1e-7;
  const Node base(surface_->spans[slice.span], slice, node);
  const double vol = base.vol();
  const double variance = max(max(base.from.variance, base.to.variance), 1e-12);
  const auto by_reading = [&](Smile::Point Node::*smile) {
    const auto by = [&](double Smile::Point::*number, double step) {
      Node moved = base;
      moved.*smile.*number += step;
      return (moved.vol() - vol) / step;
    };
    return Smile::Point{by(&Smile::Point::variance, share * variance), by(&Smile::Point::slope, share * sqrt(variance)),
                        by(&Smile::Point::curvature, share)};
  };
  NodeSlopes slopes = {.moneyness = base.moneyness,
                       .from = by_reading(&Node::from),
                       .to = by_reading(&Node::to),
                       .forward = 0,
                       .owed = 0};
  if (surface_->dividends.empty()) return slopes;
  const auto change = [&](double forward, double owed) {
    return Node(base.span, base.time, base.price, slice.forward + forward, slice.owed + owed).vol() - vol;
  };
  const double step = share * max(base.smooth, 1e-6 * base.price);
  slopes.forward = change(share * slice.forward, 0) / (share * slice.forward);
  slopes.owed = change(0, step) / step;
  return slopes;
}

double LocalVolTable::roughness(double time) const {
  const u32 index = slice_at(time);
  const Slice& last = slices_[index];
  const double before = index > 0 ? slices_[index - 1].roughness : 0;
  return before + (last.roughness - before) * (time - last.start) / (last.end - last.start);
}

u32 LocalVolTable::slice_at(double time, u32 first) const {
  const auto ends_earlier = [&](const Slice& slice) { return is_before(slice.end, time); };
  if (!ends_earlier(slices_[first])) return first;
  return std::partition_point(slices_.begin() + first, slices_.end() - 1, ends_earlier) - slices_.begin();
}

}  // namespace lockstep
