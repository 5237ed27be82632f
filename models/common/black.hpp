// Black's formula on the forward, undiscounted, and its inverse.
#pragma once

#include "models/common/poisson.hpp"

namespace lockstep {

// `moneyness` is log(forward / strike), `deviation` is that of the log at expiry, and `sign` is 1 for a call and -1 for
// a put.
template <class Real>
Real black_formula(Real forward, Real strike, Real moneyness, Real deviation, double sign) {
  const Real d1 = moneyness / deviation + deviation / 2;
  return sign * (forward * normal_cdf(sign * d1) - strike * normal_cdf(sign * (d1 - deviation)));
}

// The sign of the option that is out of the money, given the log of strike over forward.
inline double out_of_the_money(double log_strike) { return log_strike < 0 ? -1 : 1; }

inline double black(double forward, double strike, double variance, double sign) {
  if (variance <= 0 || strike <= 0) return max(sign * (forward - strike), 0.0);
  return black_formula(forward, strike, log(forward / strike), sqrt(variance), sign);
}

// Merton's series: Black's formula for each number of jumps. It runs as far as a mean of `most_jumps` needs.
template <class Real>
Real black_with_jumps(Real forward, double strike, Real variance, double sign, Real expected_jumps, double most_jumps,
                      double jump_mean, double jump_vol) {
  const double log_growth = jump_mean + jump_vol * jump_vol / 2;
  const Real compensator = expected_jumps * (exp(log_growth) - 1);
  Real put = 0.0;  // which is bounded, so that the series may be cut short
  Real mass = exp(-expected_jumps);
  const auto terms = static_cast<double>(poisson_masses(most_jumps).size());
  for (double count = 0; count < terms; mass = mass * expected_jumps / ++count) {
    put += mass *
           black(forward * exp(count * log_growth - compensator), strike, variance + count * jump_vol * jump_vol, -1);
  }
  return sign < 0 ? put : put + forward - strike;
}

// The formula's derivative by the variance.
inline double black_by_variance(double forward, double moneyness, double variance) {
  return forward * normal_density((moneyness + variance / 2) / sqrt(variance)) / (2 * sqrt(variance));
}

// Takes a guess of the variance at which the formula gives `price` on by Newton's method in the logs. Returns whether
// it has settled, to about 10 digits.
inline bool refine_implied_variance(double forward, double strike, double price, double sign, double& guess) {
  const double moneyness = log(forward / strike);
  for (int i = 0; i < 8; ++i) {
    const double found = black_formula(forward, strike, moneyness, sqrt(guess), sign);
    const double step = log(found / price) * found / (black_by_variance(forward, moneyness, guess) * guess);
    guess *= exp(-step);
    if (abs(step) < 1e-5) return true;
  }
  return false;
}

// Two variances close on either side of that one; or, if it is not found from this guess, 0 and infinity.
inline Pair<double> bracket_implied_variance(double forward, double strike, double price, double sign, double guess) {
  constexpr double width = 2e-10;
  refine_implied_variance(forward, strike, price, sign, guess);
  const Pair<double> ends = {guess * (1 - width), guess * (1 + width)};
  const bool holds =
      black(forward, strike, ends.first, sign) < price && price < black(forward, strike, ends.second, sign);
  return holds ? ends : Pair<double>{0, infinity()};
}

// The variance at which the formula gives `price`, by bisection of its log. It lies from 1e-16 to 1e4. A good guess
// spares most of the work, and does not change the result.
inline double implied_variance(double forward, double strike, double price, double sign, double guess) {
  const auto [least, most] = bracket_implied_variance(forward, strike, price, sign, guess);
  double low = 1e-16;
  double high = 1e4;
  for (int i = 0; i < 44; ++i) {
    const double middle = sqrt(low * high);
    const bool is_low = middle < least || (middle <= most && black(forward, strike, middle, sign) < price);
    (is_low ? low : high) = middle;
  }
  return high;
}

}  // namespace lockstep
