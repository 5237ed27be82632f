// The direction starts as that of a linear fit, which Gauss-Newton steps then turn (a single-index model).
#include "engine/exposure/pilot_statistics.hpp"

#include <numeric>

#include "models/common/least_squares.hpp"

namespace lockstep {
namespace {

// In standard deviations.
constexpr double outer_knot = 2.6;
constexpr double closest_knots = 1e-3;
constexpr double significant = 3;

constexpr int turning_steps = 2;
constexpr int turning_intervals = 8;

// The middle one is placed first, so that each half can be searched by itself.
void place_ranks(PilotRow& row, std::size_t from, std::size_t to, std::span<const std::size_t> ranks) {
  if (ranks.empty()) return;
  const std::size_t middle = ranks.size() / 2;
  const auto at = [&](std::size_t rank) { return row.begin() + static_cast<std::ptrdiff_t>(rank); };
  std::nth_element(at(from), at(ranks[middle]), at(to));
  place_ranks(row, from, ranks[middle], ranks.first(middle));
  place_ranks(row, ranks[middle] + 1, to, ranks.subspan(middle + 1));
}

std::vector<double> linear_fit(std::span<const PilotRow> rows, const PilotRow& target) {
  const std::size_t count = rows.size();
  std::vector<double> gram(count * count);
  std::vector<double> moments(count);
  for (std::size_t i = 0; i < count; ++i) {
    moments[i] = mean_product(rows[i], target);
    for (std::size_t j = 0; j <= i; ++j) gram[i * count + j] = gram[j * count + i] = mean_product(rows[i], rows[j]);
  }
  return least_squares(gram, moments);
}

// Returns the variance that they had.
double normalise(std::vector<double>& weights, std::span<const PilotRow> axes) {
  const PilotRow along = combination_of(axes, weights);
  const double variance = mean_product(along, along);
  for (double& weight : weights) weight /= sqrt(variance);
  return variance;
}

// The value is taken to be linear between its means in some bins along the direction.
void turn(std::vector<double>& weights, std::span<const PilotRow> axes, const PilotRow& value) {
  const PilotRow along = combination_of(axes, weights);
  const std::vector<double> edges = knots_of(along, turning_intervals);
  std::vector<double> counts(edges.size() + 1);
  std::vector<double> places(counts.size());
  std::vector<double> means(counts.size());
  for (std::size_t path = 0; path < along.size(); ++path) {
    const auto bin = std::ranges::count_if(edges, [&](double edge) { return edge < along[path]; });
    counts[bin] += 1;
    places[bin] += along[path];
    means[bin] += value[path];
  }
  const std::size_t bins = counts.size() - (counts.back() == 0 ? 1 : 0);
  if (bins < 3) return;
  for (std::size_t bin = 0; bin < bins; ++bin) {
    places[bin] /= counts[bin];
    means[bin] /= counts[bin];
  }
  PilotRow slopes(along.size());
  PilotRow misses(along.size());
  for (std::size_t path = 0; path < along.size(); ++path) {
    const auto bin = std::ranges::count_if(std::span(places).subspan(1, bins - 2),
                                           [&](double place) { return place < along[path]; });
    slopes[path] = (means[bin + 1] - means[bin]) / (places[bin + 1] - places[bin]);
    misses[path] = value[path] - means[bin] - slopes[path] * (along[path] - places[bin]);
  }
  std::vector<PilotRow> across(axes.begin(), axes.end());
  std::vector<double> shares;  // of each axis in the direction
  for (PilotRow& row : across) {
    const double share = shares.emplace_back(mean_product(row, along));
    for (std::size_t path = 0; path < row.size(); ++path) row[path] = slopes[path] * (row[path] - share * along[path]);
  }
  const std::vector<double> steps = linear_fit(across, misses);
  const double kept = 1 - std::inner_product(steps.begin(), steps.end(), shares.begin(), 0.0);
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = kept * weights[i] + steps[i];
  normalise(weights, axes);
}

}  // namespace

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

std::optional<std::pair<double, double>> standardise(PilotRow& row) {
  const double centre = std::accumulate(row.begin(), row.end(), 0.0) / static_cast<double>(row.size());
  for (double& value : row) value -= centre;
  const double deviation = sqrt(mean_product(row, row));
  if (!is_finite(deviation) || deviation <= 1e-10 * abs(centre) || deviation < 1e-150) return std::nullopt;
  const double scale = 1 / deviation;
  for (double& value : row) value *= scale;
  return std::pair(centre, scale);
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

PilotRow combination_of(std::span<const PilotRow> axes, std::span<const double> weights) {
  PilotRow sum(axes.front().size());
  for (std::size_t i = 0; i < weights.size(); ++i) {
    for (std::size_t path = 0; path < sum.size(); ++path) sum[path] += weights[i] * axes[i][path];
  }
  return sum;
}

std::vector<double> direction_of(PilotRow value, std::span<const PilotRow> axes) {
  if (axes.size() == 1 || !standardise(value)) return {};
  std::vector<double> weights = linear_fit(axes, value);
  const double explained = normalise(weights, axes) * static_cast<double>(value.size());
  if (!(explained > significant * significant * static_cast<double>(axes.size()))) return {};
  for (int step = 0; step < turning_steps; ++step) turn(weights, axes, value);
  return std::ranges::all_of(weights, is_finite<double>) ? weights : std::vector<double>();
}

}  // namespace lockstep
