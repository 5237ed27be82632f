// The textbook characteristic functions of the log of a price over its forward, in the standard library's arithmetic.
#pragma once

#include <complex>

#include "lockstep/market.hpp"

namespace lockstep::test {

inline std::complex<double> log_characteristic(const Heston& model, double time, std::complex<double> u) {
  constexpr std::complex<double> i = {0, 1};
  const double s2 = model.sigma * model.sigma;
  const auto b = model.kappa - i * model.rho * model.sigma * u;
  const auto d = std::sqrt(b * b + s2 * (u * u + i * u));
  const auto g = (b - d) / (b + d);
  const auto decay = std::exp(-d * time);
  return model.kappa * model.theta / s2 * ((b - d) * time - 2.0 * std::log((1.0 - g * decay) / (1.0 - g))) +
         model.v0 * (b - d) / s2 * (1.0 - decay) / (1.0 - g * decay);
}

inline std::complex<double> log_characteristic(const Jumps& jumps, double time, std::complex<double> u) {
  constexpr std::complex<double> i = {0, 1};
  const auto transform = [&](std::complex<double> x) {
    return std::exp(i * x * jumps.mean - x * x * jumps.vol * jumps.vol / 2.0) - 1.0;
  };
  return jumps.intensity * time * (transform(u) - i * u * transform(-i));
}

// Of a constant vol.
inline std::complex<double> log_characteristic(double vol, double time, std::complex<double> u) {
  return -vol * vol * time / 2 * u * (u + std::complex<double>(0, 1));
}

// Of the sum of independent parts.
template <class... Parts>
auto characteristic(double time, const Parts&... parts) {
  return [=](std::complex<double> u) { return std::exp((log_characteristic(parts, time, u) + ...)); };
}

}  // namespace lockstep::test
