// Black's formula on the forward, undiscounted, and its inverse.
#pragma once

#include "numerics/normal.hpp"

namespace lockstep {

// `variance` is that of the log at expiry, and `sign` is 1 for a call and -1 for a put.
inline double black(double forward, double strike, double variance, double sign) {
  if (variance <= 0 || strike <= 0) return max(sign * (forward - strike), 0.0);
  const double deviation = sqrt(variance);
  const double d1 = log(forward / strike) / deviation + deviation / 2;
  return sign * (forward * normal_cdf(sign * d1) - strike * normal_cdf(sign * (d1 - deviation)));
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
