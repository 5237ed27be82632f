// What rough Bergomi's parameters mean for a trade's tails, its exercise rule and its bumps.
#include "models/rough_bergomi/model.hpp"

#include <algorithm>
#include <cmath>

#include "models/common/moments.hpp"
#include "models/rough_bergomi/kernel.hpp"
#include "numerics/normal.hpp"

namespace lockstep {

// The standard deviation of the log of the variance's mean up to `time`, to first order in eta.
double RoughBergomiModel::mean_variance_deviation(double time) const {
  const double hurst = keys.hurst;
  return keys.eta * sqrt(hurst / (hurst + 1)) * power_of(time, hurst) / (hurst + 0.5);
}

// Moments past the order 1 / (1 - rho^2) are infinite (Gassiat 2019), but through vols so rare that they hold none of a
// call's value. So this goes by where the value lies: it is the variance of a lognormal that has a thousandth of its
// mean as far out. One normal stands for the vol's whole path, and given that, the log of the price is Gaussian.
double RoughBergomiModel::tail_variance(double power, double start, double end) const {
  constexpr double far_share = 1e-3;
  constexpr double far_score = 3.09;  // of that share
  const double forward = power * power * max(variance(end) - variance(start), 0.0);
  if (forward < 1e-12) return forward;
  const double spread = max(mean_variance_deviation(max(end - start, time_tolerance)), 1e-4);
  const double lean = keys.rho * std::copysign(1.0, power) * sqrt(forward);  // of the power's log on that normal

  // Each holds a share of the power's mean, in which the log of the power is Gaussian.
  struct Part {
    double weight, mean, deviation;
  };
  std::vector<Part> parts;
  double total = 0;
  for (int i = 0; i <= 40 + 4 * min(abs(lean), 20.0); ++i) {
    const double z = std::clamp(lean, -20.0, 0.0) - 5 + 0.25 * i;
    const double vol_ratio = exp(spread * (z / 2 - spread / 4));
    const double integrated = forward * vol_ratio * vol_ratio;
    const double free = (1 - keys.rho * keys.rho) * integrated;
    const double centre = lean * 2 * (vol_ratio - exp(-spread * spread / 8)) / spread - integrated / (2 * power);
    parts.push_back({.weight = 0.25 * normal_density_at_0 * exp(centre + free / 2 - z * z / 2),
                     .mean = centre + free,
                     .deviation = sqrt(free + lean * lean / 64)});
    total += parts.back().weight;
  }
  if (!is_finite(total)) return infinity();

  // By bisection of the lognormal's standard deviation.
  std::array sides = {0.0, 64.0};
  for (int i = 0; i < 14; ++i) {
    const double deviation = (sides[0] + sides[1]) / 2;
    const double far = log(total) + deviation * (deviation / 2 + far_score);
    double beyond = 0;
    for (const Part& part : parts) beyond += part.weight * normal_cdf((part.mean - far) / part.deviation);
    sides.at(beyond > far_share * total ? 0 : 1) = deviation;
  }
  return sides[1] * sides[1];
}

// Its mean comes from spikes of the variance. The rougher that is, the more chances of one a path has, up to one a day,
// and each factor of e in those reaches a fifth of a standard deviation further.
double RoughBergomiModel::realised_variance_tail(double end) const {
  const double time = max(end, time_tolerance);
  const double log_chances = min(log(10.0) / (2 * keys.hurst), log(252.0));
  const double deviation = max(keys.eta * power_of(time, keys.hurst) - log_chances / 5, mean_variance_deviation(time));
  return deviation * deviation;
}

double RoughBergomiModel::peak_width(double time) const {
  const double spread = mean_variance_deviation(max(time, time_tolerance));
  return width_of_peak(exp(spread * spread) - 1, keys.rho);
}

// Of the mean variance over half of the time that is left, in which most of what holding on gains is decided. The next
// step has its own vol, and the later ones what remains of the factors.
std::vector<VarianceForecast> RoughBergomiModel::variance_forecasts(std::span<const double> dates,
                                                                    std::size_t steps) const {
  const double end = dates.back();
  const double step = end / static_cast<double>(steps);
  const ByFactor rates = kernel_rates(end, steps);
  std::vector<VarianceForecast> forecasts;
  for (const double date : dates) {
    const double horizon = max((end - date) / 2, step);
    const double forward = forward_variance_.integral(date, date + horizon) / horizon;
    VarianceForecast& forecast = forecasts.emplace_back(
        VarianceForecast{.constant = log(max(forward, 1e-30)), .loadings = {2 * step / horizon}});
    for (const double rate : rates)
      forecast.loadings.push_back(2 * step / horizon +
                                  2 * (1 - step / horizon) * exp(-rate * step) * mean_decay(rate * (horizon - step)));
  }
  return forecasts;
}

// At -1, the other normal's weight has an infinite slope.
std::vector<BumpedParameter> RoughBergomiModel::bumped_parameters(double /*end*/) const {
  if (keys.rho >= -0.9999) return {};
  return {{.key = "rho", .step = 1.0 / 32, .margin = 0}};
}

}  // namespace lockstep
