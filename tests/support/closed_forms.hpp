// Black-Scholes values from the textbook, on the C library's functions, so that they share nothing with the engine.
#pragma once

#include <cmath>
#include <complex>
#include <numbers>

namespace lockstep::test {

inline double phi(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

// Undiscounted. `sign` is 1 for a call and -1 for a put.
inline double black(double forward, double strike, double variance, double sign = 1) {
  const double d1 = (std::log(forward / strike) + variance / 2) / std::sqrt(variance);
  return sign * (forward * phi(sign * d1) - strike * phi(sign * (d1 - std::sqrt(variance))));
}

// Simpson's rule.
template <class Function>
double integrate(const Function& f, double from, double to, int intervals = 4000) {
  const double h = (to - from) / intervals;
  double sum = f(from) + f(to);
  for (int i = 1; i < intervals; ++i) sum += (i % 2 == 1 ? 4 : 2) * f(from + i * h);
  return sum * h / 3;
}

// An undiscounted call, by Lewis's integral of the characteristic function of log(price / forward).
template <class Characteristic>
double fourier_call(double forward, double strike, const Characteristic& characteristic, int cut_off = 400) {
  const auto integrand = [&](double u) {
    return (std::polar(1.0, u * std::log(forward / strike)) * characteristic({u, -0.5})).real() / (u * u + 0.25);
  };
  return forward - std::sqrt(forward * strike) / std::numbers::pi * integrate(integrand, 0, cut_off, 100 * cut_off);
}

// The market of one_asset_job.
struct Flat {
  double spot = 100, rate = 0.05, yield = 0.02, vol = 0.25;

  double drift() const { return rate - yield - vol * vol / 2; }
  double discount(double time) const { return std::exp(-rate * time); }
  double forward(double time) const { return spot * std::exp((rate - yield) * time); }

  double vanilla(double strike, double time, double sign = 1) const {
    return discount(time) * black(forward(time), strike, vol * vol * time, sign);
  }

  // The value of payoff(price) on paths that never leave (lower, upper), from the sine series of their density.
  template <class Payoff>
  double knock_out(double lower, double upper, double time, const Payoff& payoff) const {
    const double width = std::log(upper / lower);
    const double start = std::log(spot / lower);
    const auto integrand = [&](double x) {
      double series = 0;
      for (int n = 1; n <= 100; ++n) {
        const double k = n * std::numbers::pi / width;
        series += std::sin(k * start) * std::sin(k * x) * std::exp(-k * k * vol * vol * time / 2);
      }
      const double tilt = std::exp(drift() * (x - start - drift() * time / 2) / (vol * vol));
      return 2 / width * series * tilt * payoff(lower * std::exp(x));
    };
    return discount(time) * integrate(integrand, 0, width);
  }

  // The value of 1 paid when the price first touches `barrier`, if that is before `time`.
  double one_touch(double barrier, double time) const {
    const double distance = std::log(barrier / spot);
    const auto integrand = [&](double t) {
      const double miss = (distance - drift() * t) / vol;
      return discount(t) * std::abs(distance) / vol * std::exp(-miss * miss / (2 * t)) /
             std::sqrt(2 * std::numbers::pi * t * t * t);
    };
    return integrate(integrand, 1e-9, time);
  }
};

inline constexpr Flat flat;

}  // namespace lockstep::test
