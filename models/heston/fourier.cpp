// The form whose logarithm stays on its principal branch, rearranged so that nothing is divided by sigma.
//
// With a = u^2 + 1/4, b = kappa - rho sigma (1/2 + i u) and d^2 = b^2 + sigma^2 a:
//
//     r = -a / (b + d)      s = (1 - exp(-d T)) / d      z = sigma^2 r s / 2
//     exponent = -v0 a s / (2 (1 + z)) + kappa theta r (T - s log(1 + z) / z)
#include "models/heston/fourier.hpp"

namespace lockstep {
namespace {

// log(1 + z) / z, and its derivative.
Pair<Complex> log_ratio(Complex z, Complex inverse_sum) {
  if (squared_modulus(z) < 1e-6)
    return {1 - z * (0.5 - z * (1.0 / 3 - z * (0.25 - 0.2 * z))), z * (2.0 / 3 - z * (0.75 - 0.8 * z)) + -0.5};
  const Complex inverse_z = inverse(z);
  const Complex ratio = log(z + 1) * inverse_z;
  return {ratio, (inverse_sum - ratio) * inverse_z};
}

}  // namespace

Complex Fourier<Heston>::exponent(const Heston& model, FourierPoint at, Complex* slopes) {
  const auto [v0, given_kappa, theta, sigma, rho] = model;
  const double kappa = max(given_kappa, 1e-6);  // with sigma = 0 too, d would be 0
  const double a = -2 * at.lognormal_factor();
  const Complex power = {0.5, at.u};
  const Complex b = kappa - rho * sigma * power;
  const Complex d = sqrt(b * b + sigma * sigma * a);
  const Complex inverse_d = inverse(d);
  const Complex inverse_b_d = inverse(b + d);
  const Complex decay = exp(-at.time * d);
  const Complex r = -a * inverse_b_d;
  const Complex s = (1 - decay) * inverse_d;
  const Complex z = sigma * sigma / 2 * r * s;
  const Complex inverse_sum = inverse(z + 1);
  const Pair<Complex> ratio = log_ratio(z, inverse_sum);
  const Complex rest = at.time - s * ratio.first;
  const Complex by_v0 = -a / 2 * s * inverse_sum;
  const Complex by_drift = r * rest;  // by kappa theta

  const auto along = [&, v0 = v0, theta = theta, sigma = sigma](double b_slope, double square_slope) {
    const Complex d_slope = (b_slope * b + square_slope * a / 2) * inverse_d;
    const Complex r_slope = -r * (d_slope + b_slope) * inverse_b_d;
    const Complex s_slope = (at.time * decay - s) * d_slope * inverse_d;
    const Complex z_slope = 0.5 * (square_slope * r * s + sigma * sigma * (r_slope * s + r * s_slope));
    return v0 * (-a / 2 * s_slope - by_v0 * z_slope) * inverse_sum +
           kappa * theta * (r_slope * rest - r * (s_slope * ratio.first + s * ratio.second * z_slope));
  };
  const Complex by_b = along(1, 0);
  slopes[0] = by_v0;
  slopes[1] = by_b + theta * by_drift;
  slopes[2] = kappa * by_drift;
  slopes[3] = 2 * sigma * along(0, 1) - rho * power * by_b;
  slopes[4] = -sigma * power * by_b;
  return v0 * by_v0 + kappa * theta * by_drift;
}

// Slow and fast reversion with an equity's skew, and the opposite skew.
std::vector<Heston> Fourier<Heston>::starts(VarianceLevels levels) {
  const auto [first, last] = levels;
  const double vol = min(sqrt(last), 0.5);
  return {{first, 1, last, 2 * vol, -0.6}, {first, 6, last, 6 * vol, -0.5}, {first, 2, last, 3 * vol, 0.3}};
}

}  // namespace lockstep
