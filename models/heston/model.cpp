// What Heston's parameters mean for a trade's grid, its tails and its bumps.
#include "models/heston/model.hpp"

#include <algorithm>

#include "models/common/moments.hpp"

namespace lockstep {
namespace {

// The log of the mean of a power of the price over its forward. It may be infinite.
double cumulant(const Heston& model, double power, double time) {
  constexpr int steps = 64;
  const double step = time / steps;
  double slope = 0;  // in v0; Riccati's equation, by steps that keep its sign until it explodes
  double constant = 0;
  for (int i = 0; i < steps; ++i) {
    const double damping =
        1 + step * (model.kappa - power * model.rho * model.sigma - model.sigma * model.sigma / 2 * slope);
    if (damping <= 0) return infinity();
    slope = (slope + step * power * (power - 1) / 2) / damping;
    constant += step * model.kappa * model.theta * slope;
  }
  return constant + slope * model.v0;
}

}  // namespace

// The mean of the variance at `time`, with exp(-x) taken as 1 / (1 + x). All sizes of steps and bumps come from this.
double HestonModel::reverted_variance(double time) const {
  return keys.v0 + (keys.theta - keys.v0) * keys.kappa * time / (1 + keys.kappa * time);
}

// The bias goes with a step's share of the trade, so a short one takes 64 steps, unless a year has fewer. A bridge
// takes the variance as known within a step, so it needs more steps where that moves fast against its own size.
double HestonModel::steps_per_year(const GridRequest& request) const {
  const double asked = request.steps_per_year;
  const double density = max(asked, min(asked, 64.0) / request.end);
  if (!request.is_continuous) return density;
  const double variance = max(reverted_variance(request.end), 1e-4 / (1 + keys.kappa * request.end));
  return max(density, asked * max(1 / request.end, std::clamp(keys.sigma * keys.sigma / variance / 6, 1.0, 4.0)));
}

double HestonModel::tail_variance(double power, double start, double end) const {
  return lognormal_tail_variance([&](double order) { return cumulant(keys, order, end - start); }, power);
}

double HestonModel::peak_width(double time) const {
  if (variance(time) <= 0) return 1;
  const double reversion = keys.kappa * time;
  return width_of_peak(keys.sigma * keys.sigma * time * time / (variance(time) * (3 + reversion * (2.3 + reversion))),
                       keys.rho);
}

std::optional<VolRange> HestonModel::vol_range(double end) const {
  return VolRange{.today = sqrt(keys.v0),
                  .at_end = sqrt(keys.theta + (keys.v0 - keys.theta) * exp(-keys.kappa * end)),
                  .deviation = keys.sigma / 2 * sqrt(end / (1 + keys.kappa * end))};
}

std::vector<BumpedParameter> HestonModel::bumps(double end) const {
  const auto [v0, kappa, theta, sigma, rho] = keys;
  const double mean = mean_variance(end);
  return {{.key = "v0", .step = 0.05 * max(v0, mean), .margin = v0},
          {.key = "kappa", .step = 0.05 * max(kappa, 1 / max(end, 0.25)), .margin = kappa},
          {.key = "theta", .step = 0.05 * max(theta, mean), .margin = theta},
          {.key = "sigma", .step = 0.05 * max(sigma, 0.01), .margin = sigma},
          {.key = "rho", .step = rho > 0 ? -1.0 / 32 : 1.0 / 32, .margin = 1 - abs(rho)}};
}

std::vector<BumpedParameter> HestonModel::bumped_parameters(double end) const {
  constexpr double least_feller_ratio = 0.25;  // 2 kappa theta / sigma^2
  const auto [v0, kappa, theta, sigma, rho] = keys;
  std::vector<BumpedParameter> all = bumps(end);
  // Far past Feller's condition the variance lives near 0, and its derivatives on a path have tails too heavy for their
  // mean to be found.
  if (2 * kappa * theta < least_feller_ratio * sigma * sigma || v0 + kappa * theta == 0) return all;
  std::vector<BumpedParameter> bumped;
  if (v0 < 1e-3 * mean_variance(end)) bumped.push_back(all.front());
  // At the ends of rho, the other normal's weight has an infinite slope.
  if (abs(rho) > 0.9999) bumped.push_back(all.back());
  return bumped;
}

}  // namespace lockstep
