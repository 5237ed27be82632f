// Each layer's gain is shrunk by what noise would give it (James and Stein 1961). The moves are a wild bootstrap (Wu
// 1986), which fits the residuals with their signs changed.
#include "engine/exposure/layered_fit.hpp"

#include <bit>

namespace lockstep {
namespace {

// Times what noise alone would gain. It is more than 1 because the noise is far larger on some paths than on others.
constexpr double noise_allowance = 1.5;

// Each layer's fit holds those before it, so what it adds is the difference.
std::vector<double> blended(std::span<const std::vector<double>> fits, std::span<const double> shares) {
  std::vector<double> weights(fits[shares.size() - 1].size());
  for (std::size_t layer = 0; layer < shares.size(); ++layer) {
    const double share = shares[layer] - (layer + 1 < shares.size() ? shares[layer + 1] : 0);
    for (std::size_t i = 0; i < fits[layer].size(); ++i) weights[i] += share * fits[layer][i];
  }
  return weights;
}

// For each refit, the sum of each row times the residuals. Paths fall into groups by their lanes, so that an antithetic
// pair stays together, and the groups' signs are the rows of a Hadamard matrix.
std::vector<std::vector<double>> signed_moments(std::span<const PilotRow> rows, PilotRow residuals,
                                                std::span<const double> weights, double scale) {
  constexpr u32 groups = refits + 1;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    for (std::size_t path = 0; path < residuals.size(); ++path) residuals[path] -= weights[i] * rows[i][path];
  }
  std::vector<std::vector<double>> moments(refits, std::vector<double>(weights.size()));
  for (std::size_t i = 0; i < weights.size(); ++i) {
    std::array<double, groups> sums{};
    for (std::size_t first = 0; first < residuals.size(); first += groups) {
      for (u32 group = 0; group < groups; ++group) sums.at(group) += rows[i][first + group] * residuals[first + group];
    }
    for (u32 refit = 0; refit < refits; ++refit) {
      for (u32 group = 0; group < groups; ++group)
        moments[refit][i] += (std::popcount(group & (refit + 1)) % 2 == 0 ? scale : -scale) * sums.at(group);
    }
  }
  return moments;
}

}  // namespace

// What the finest layer still gains beyond noise stands for what a finer one would.
LayeredFit::LayeredFit(const RowProducts& products, std::span<const u32> layers, std::span<const PilotRow> pilot,
                       double paths_per_pilot_path) {
  const u32 target = layers.back();
  const double paths = products.of(0, 0);
  std::vector<std::vector<double>> fits;
  std::vector<double> explained;  // by each of those
  for (const u32 size : layers) {
    if (size > 1 && size * paths_per_function > paths) break;
    const std::vector<double>& own = fits.emplace_back(products.fit(size, target));
    double& sum = explained.emplace_back();
    for (u32 i = 0; i < size; ++i) sum += own[i] * products.of(i, target);
  }
  fits.front() = {paths > 0 ? products.of(0, target) / paths : 0};  // without the ridge
  const double noise = max(products.of(target, target) - explained.back(), 0.0) /
                       max(paths - static_cast<double>(fits.back().size()), 1.0);
  squares = {noise, explained.front()};
  std::vector<double> shares = {1};  // that is kept of each layer, up to the last that counts
  for (std::size_t layer = 1; layer < fits.size(); ++layer) {
    const double by_chance = noise * static_cast<double>(fits[layer].size() - fits[layer - 1].size());
    const double gain = explained[layer] - explained[layer - 1];
    if (!(gain > noise_allowance * by_chance)) continue;
    shares.resize(layer);
    const double kept = shares.emplace_back(1 - noise_allowance * by_chance / gain);
    squares.errors += kept * (layer > 1 && layer + 1 == fits.size() ? gain : by_chance);
    squares.values += kept * gain;
  }
  weights = blended(fits, shares);

  // A layer's error has the variance of its noise times the share that is kept.
  const auto moments = signed_moments(pilot, pilot[target], weights, sqrt(paths_per_pilot_path));
  std::array<std::vector<std::vector<double>>, refits> refitted;
  for (std::size_t layer = 0; layer < shares.size(); ++layer) {
    const GramFactor factor = products.gram_factor(layers[layer]);
    for (u32 refit = 0; refit < refits; ++refit) refitted.at(refit).push_back(factor.solve(moments[refit]));
    shares[layer] = sqrt(shares[layer]);
  }
  for (u32 refit = 0; refit < refits; ++refit) {
    moves.at(refit) = blended(refitted.at(refit), shares);
    for (double& move : moves.at(refit)) move = is_finite(move) ? move : 0;
  }
}

}  // namespace lockstep
