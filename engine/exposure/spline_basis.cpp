// Features are scaled by the pilot's paths, and the knots lie at those paths' quantiles.
#include "engine/exposure/spline_basis.hpp"

#include "engine/exposure/pilot_statistics.hpp"

namespace lockstep {
namespace {

constexpr std::size_t fewest_pilot_paths = 12;
constexpr std::size_t most_functions = 60;
constexpr int most_intervals = 20;      // between knots
constexpr std::size_t curved_axes = 6;  // the rest are linear

constexpr double furthest_feature = 1e4;  // in standard deviations

// Correlations above which a feature, or the direction, adds nothing.
constexpr double same_feature = 1 - 1e-9;
constexpr double same_direction = 0.9995;

Expr squared_excess(Expr x, double knot) {
  const Expr excess = max(x - knot, 0);
  return excess * excess;
}

// One function for each knot but the last, past which they are all straight.
std::vector<Expr> spline_functions(Expr x, std::span<const double> knots) {
  if (knots.empty()) return {};
  const Expr last = -squared_excess(x, knots.back());
  std::vector<Expr> functions;
  for (const double knot : knots.first(knots.size() - 1)) functions.push_back(squared_excess(x, knot) + last);
  return functions;
}

}  // namespace

SplineBasis::SplineBasis(std::span<const PilotRow> features, const PilotRow& target, double paths) {
  if (target.size() < fewest_pilot_paths) return;
  std::vector<PilotRow> axes = choose_axes(features);
  if (axes.empty()) return;
  direction_ = direction_of(target, axes);
  PilotRow along = combination_of(axes, direction_);
  if (abs(mean_product(along, axes.front())) > same_direction) direction_.clear();
  // The best number grows slowly with the paths.
  int intervals = 4;
  while (intervals < most_intervals && 8.0 * (intervals + 4) * (intervals + 4) * (intervals + 4) <= paths)
    intervals += 4;
  if (!direction_.empty()) direction_knots_ = knots_of(std::move(along), std::min(intervals + 4, 16));
  first_knots_ = knots_of(std::move(axes.front()), direction_.empty() ? intervals : std::min(intervals, 12));
  functions(std::vector<Expr>(features.size(), 0), layers_);
}

std::vector<PilotRow> SplineBasis::choose_axes(std::span<const PilotRow> features) {
  std::vector<PilotRow> axes;
  for (std::size_t feature = 0; feature < features.size() && !first_unseen_; ++feature) {
    PilotRow row = features[feature];
    const auto scaling = standardise(row);
    const auto is_the_same = [&](const PilotRow& other) { return abs(mean_product(row, other)) > same_feature; };
    if (!scaling || std::ranges::any_of(axes, is_the_same)) continue;
    if (axes.size() == most_features) {
      first_unseen_ = feature;
    } else {
      const auto [lowest, highest] = std::ranges::minmax(row);
      axes_.push_back({feature, scaling->first, scaling->second, lowest, highest});
      axes.push_back(std::move(row));
    }
  }
  return axes;
}

std::vector<Expr> SplineBasis::at(std::span<const Expr> features) const {
  std::vector<u32> layers;
  return functions(features, layers);
}

std::vector<Expr> SplineBasis::functions(std::span<const Expr> features, std::vector<u32>& layers) const {
  std::vector<Expr> basis = {1};
  layers = {1};
  if (axes_.empty()) return basis;
  const auto end_layer = [&] {
    if (basis.size() > layers.back()) layers.push_back(static_cast<u32>(basis.size()));
  };

  std::vector<Expr> bounded;  // for products
  Expr along = 0;
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    const Axis& axis = axes_[i];
    const Expr scaled = Expr::of(Op::fma, features[axis.feature], axis.scale, -axis.centre * axis.scale);
    basis.push_back(min(max(scaled, -furthest_feature), furthest_feature));  // and so no NaN
    if (i < curved_axes) bounded.push_back(min(max(basis.back(), axis.lowest), axis.highest));
    if (!direction_.empty()) along += direction_[i] * basis.back();
  }
  end_layer();

  const std::array splines = {spline_functions(basis[1], first_knots_), spline_functions(along, direction_knots_)};
  const auto add_knots = [&](std::size_t first, std::size_t stride) {
    for (const std::vector<Expr>& spline : splines) {
      for (std::size_t k = first; k < spline.size(); k += stride) basis.push_back(spline[k]);
    }
  };
  add_knots(0, 4);
  for (std::size_t i = 1; i < bounded.size(); ++i)
    basis.insert(basis.end(), {bounded[0] * bounded[i], bounded[i] * bounded[i]});
  end_layer();

  add_knots(2, 4);
  const std::size_t room = most_functions - splines[0].size() / 2 - splines[1].size() / 2;
  const auto add_if_room = [&](Expr function) { basis.size() < room ? basis.push_back(function) : void(); };
  for (std::size_t i = 1; i < bounded.size(); ++i) {
    add_if_room(abs(bounded[0]) * bounded[i]);
    for (std::size_t j = 1; j < i; ++j) add_if_room(bounded[j] * bounded[i]);
  }
  for (std::size_t i = 1; i < bounded.size(); ++i) {
    add_if_room(squared_excess(bounded[0], 0) * bounded[i]);
    add_if_room(squared_excess(bounded[i], 0));
  }
  end_layer();

  add_knots(1, 2);
  end_layer();
  return basis;
}

}  // namespace lockstep
