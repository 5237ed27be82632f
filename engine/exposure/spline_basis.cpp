// Features are scaled by the pilot's paths, and the knots lie at those paths' quantiles.
#include "engine/exposure/spline_basis.hpp"

#include <numeric>

#include "models/common/least_squares.hpp"

namespace lockstep {
namespace {

constexpr std::size_t fewest_pilot_paths = 12;
constexpr std::size_t most_functions = 48;
constexpr std::size_t curved_axes = 6;  // the rest are linear

// In standard deviations.
constexpr double outer_knot = 2.6;  // of a normal with the same quantile
constexpr double furthest_feature = 1e4;
constexpr double closest_knots = 1e-3;
constexpr double significant = 3;

// Correlations above which a feature, or the direction, adds nothing.
constexpr double same_feature = 1 - 1e-9;
constexpr double same_direction = 0.998;

// Four sums run side by side.
double mean_product(const PilotRow& a, const PilotRow& b) {
  std::array<double, 4> sums{};
  const std::size_t whole = a.size() / 4 * 4;
  for (std::size_t i = 0; i < whole; i += 4) {
    for (std::size_t k = 0; k < 4; ++k) sums.at(k) += a[i + k] * b[i + k];
  }
  for (std::size_t i = whole; i < a.size(); ++i) sums[0] += a[i] * b[i];
  return (sums[0] + sums[1] + sums[2] + sums[3]) / static_cast<double>(a.size());
}

// Returns the mean and one over the standard deviation, unless the row is constant or not finite.
std::optional<std::pair<double, double>> standardise(PilotRow& row) {
  const double centre = std::accumulate(row.begin(), row.end(), 0.0) / static_cast<double>(row.size());
  for (double& value : row) value -= centre;
  const double deviation = sqrt(mean_product(row, row));
  if (!is_finite(deviation) || deviation <= 1e-10 * abs(centre) || deviation < 1e-150) return std::nullopt;
  const double scale = 1 / deviation;
  for (double& value : row) value *= scale;
  return std::pair(centre, scale);
}

// The middle one is placed first, so that each half can be searched by itself.
void place_ranks(PilotRow& row, std::size_t from, std::size_t to, std::span<const std::size_t> ranks) {
  if (ranks.empty()) return;
  const std::size_t middle = ranks.size() / 2;
  const auto at = [&](std::size_t rank) { return row.begin() + static_cast<std::ptrdiff_t>(rank); };
  std::nth_element(at(from), at(ranks[middle]), at(to));
  place_ranks(row, from, ranks[middle], ranks.first(middle));
  place_ranks(row, ranks[middle] + 1, to, ranks.subspan(middle + 1));
}

std::vector<double> knots_of(PilotRow row, int intervals) {
  std::vector<std::size_t> ranks;
  for (int k = 0; k <= intervals; ++k) {
    const double share = normal_cdf(outer_knot * (2 * k - intervals) / intervals);
    ranks.push_back(
        std::clamp<std::size_t>(static_cast<std::size_t>(share * static_cast<double>(row.size())), 1, row.size() - 2));
  }
  ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
  place_ranks(row, 0, row.size(), ranks);
  std::vector<double> knots;
  for (const std::size_t rank : ranks) {
    if (knots.empty() || row[rank] > knots.back() + closest_knots) knots.push_back(row[rank]);
  }
  return knots;
}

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
  PilotRow along = choose_direction(axes, target);
  // The best number grows slowly with the paths.
  const int most = axes.size() > 4 ? 12 : (direction_.empty() ? 20 : 16);
  int intervals = 4;
  while (intervals < most && 8.0 * (intervals + 4) * (intervals + 4) * (intervals + 4) <= paths) intervals += 4;
  first_knots_ = knots_of(std::move(axes.front()), intervals);
  if (!direction_.empty()) direction_knots_ = knots_of(std::move(along), std::max(intervals - 4, 4));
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

// That of a linear fit on the pilot's paths. Returns where each of those lies along it.
PilotRow SplineBasis::choose_direction(std::span<const PilotRow> axes, const PilotRow& target) {
  const std::size_t count = axes.size();
  PilotRow value = target;
  if (count == 1 || !standardise(value)) return {};
  std::vector<double> gram(count * count);
  std::vector<double> moments(count);
  for (std::size_t i = 0; i < count; ++i) {
    moments[i] = mean_product(axes[i], value);
    for (std::size_t j = 0; j <= i; ++j) gram[i * count + j] = gram[j * count + i] = mean_product(axes[i], axes[j]);
  }
  std::vector<double> weights = least_squares(gram, moments);
  const double explained = std::inner_product(weights.begin(), weights.end(), moments.begin(), 0.0);
  if (!(explained * static_cast<double>(value.size()) > significant * significant * static_cast<double>(count)))
    return {};
  const double scale = 1 / sqrt(explained);
  if (abs(moments[0]) * scale > same_direction) return {};
  PilotRow along(value.size());
  for (std::size_t i = 0; i < count; ++i) {
    weights[i] *= scale;
    for (std::size_t path = 0; path < along.size(); ++path) along[path] += weights[i] * axes[i][path];
  }
  direction_ = std::move(weights);
  return along;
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
