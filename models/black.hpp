// Black's formula on the forward, undiscounted, and its inverse.
#pragma once

#include "models/poisson.hpp"

namespace lockstep {

// `variance` is that of the log at expiry, and `sign` is 1 for a call and -1 for a put.
inline double black(double forward, double strike, double variance, double sign) {
  if (variance <= 0 || strike <= 0) return max(sign * (forward - strike), 0.0);
  const double deviation = sqrt(variance);
  const double d1 = log(forward / strike) / deviation + deviation / 2;
  return sign * (forward * normal_cdf(sign * d1) - strike * normal_cdf(sign * (d1 - deviation)));
}

// Merton's series: Black's formula for each number of jumps.
inline double black_with_jumps(double forward, double strike, double variance, double sign, double expected_jumps,
                               double jump_mean, double jump_vol) {
  const double log_growth = jump_mean + jump_vol * jump_vol / 2;
  const double compensator = expected_jumps * (exp(log_growth) - 1);
  double put = 0;  // which is bounded, so that the series may be cut short
  double count = 0;
  for (const double mass : poisson_masses(expected_jumps)) {
    put += mass *
           black(forward * exp(count * log_growth - compensator), strike, variance + count * jump_vol * jump_vol, -1);
    ++count;
  }
  return sign < 0 ? put : put + forward - strike;
}

// The variance at which the formula gives `price`, by bisection of its log. It lies from 1e-16 to 1e4.
inline double implied_variance(double forward, double strike, double price, double sign) {
  double low = 1e-16;
  double high = 1e4;
  for (int i = 0; i < 44; ++i) {
    const double middle = sqrt(low * high);
    (black(forward, strike, middle, sign) < price ? low : high) = middle;
  }
  return high;
}

}  // namespace lockstep
