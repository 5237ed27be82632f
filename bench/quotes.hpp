// Made-up quotes for the benchmarks of fits, ours and the peer's alike: an index's skew with some noise.
#pragma once

#include <cmath>
#include <vector>

namespace lockstep::bench {

struct QuotedMarket {
  static constexpr double spot = 100, rate = 0.03;

  struct Quote {
    int days;
    double strike, vol;

    double expiry() const { return days / 365.0; }
  };

  // Gatheral and Jacquier's SSVI, which none of the models fits exactly.
  static double vol(double expiry, double strike) {
    const double at_the_money = std::pow(0.24 + 0.08 * std::exp(-4 * expiry), 2) * expiry;
    const double skew =
        std::log(strike / spot / std::exp(rate * expiry)) / std::sqrt(at_the_money * (1 + at_the_money));
    constexpr double rho = -0.55;
    return std::sqrt(at_the_money / 2 * (1 + rho * skew + std::sqrt(std::pow(skew + rho, 2) + 1 - rho * rho)) / expiry);
  }

  // From -1 to 1, with no pattern.
  static double noise(std::size_t index) { return std::sin(1e3 * std::sqrt(static_cast<double>(index) + 2)); }

  // The size of the DAX surface that QuantLib's own tests fit: 8 expiries from two weeks to two years, by 13 strikes.
  static std::vector<Quote> surface() {
    std::vector<Quote> quotes;
    for (const int days : {14, 42, 77, 168, 259, 343, 525, 700}) {
      for (int strike = 76; strike <= 124; strike += 4)
        quotes.push_back({days, 1.0 * strike, vol(days / 365.0, strike) + 0.002 * noise(quotes.size())});
    }
    return quotes;
  }
};

// For a leverage function: a flat vol for a year, under the Heston of configs/heston.yaml.
inline constexpr double leveraged_vol = 0.2;

}  // namespace lockstep::bench
