// Seeded random markets and terms, for properties that must hold in any job.
#pragma once

#include <fmt/ranges.h>

#include <array>
#include <random>

#include "tests/support/jobs.hpp"

namespace lockstep::test {

// Each is the value of an asset's `model`, and then any quotes. Random jobs leave out the last: under a noisy leverage,
// two paths that differ by a rounding drift apart, so nothing holds path by path.
inline constexpr std::array<std::string_view, 8> models = {
    "{type: black_scholes, vol: {0.5: 30%, 1: 25%}}",
    "{type: local_vol, surface: {expiries: [1, 3], strikes: [70, 100, 130], vols: [[31%, 25%, 22%], [29%, 25%, 23%]]}}",
    "{type: heston, v0: 0.04, kappa: 0.5, theta: 0.04, sigma: 1, rho: -0.9}",
    "{type: heston, v0: 0.05, kappa: 3, theta: 0.04, sigma: 0.4, rho: 0.3}",
    "{type: merton, vol: 20%, jumps: {intensity: 2, mean: -0.05, vol: 10%}}",
    "{type: bates, v0: 0.04, kappa: 2, theta: 0.04, sigma: 0.5, rho: -0.6, jumps: {intensity: 1, mean: -0.1, vol: 5%}}",
    "{type: rough_bergomi, vol: {0.5: 20%, 1: 24%}, hurst: 0.1, eta: 1.5, rho: -0.7}",
    "{type: slv, v0: 0.04, kappa: 2, theta: 0.05, sigma: 0.7, rho: -0.6, particles: 16384}, "
    "quotes: [{expiry: 3, strike: 70, vol: 29%}, {expiry: 3, strike: 100, vol: 25%}]",
};

class RandomJob {
 public:
  explicit RandomJob(unsigned seed) : random_(seed) {
    head_ = fmt::format("simulation: {{paths: 700, seed: {}, steps_per_year: 8, generator: {}}}\n", seed,
                        seed % 2 == 0 ? "mrg32k3a" : "mt19937");
    head_ += fmt::format("market:\n  rate: {}\n", rate);
    head_ += fmt::format("  correlation: {}\n  assets:\n", number(-0.4, 0.9));
    for (const char* name : {"A", "B", "C"}) {
      const char* dividends = one_of({"", "dividends: {0.3: 2}, "});
      const char* quanto = one_of({"", "", "quanto: {rate: 1%, fx_vol: 10%, correlation: 0.4}, "});
      const std::string_view model = models.at(random_() % (models.size() - 1));
      head_ += fmt::format("    {}: {{spot: {}, fixings: {{-0.5: 97}}, {}{}model: {}}}\n", name, number(95, 105),
                           dividends, quanto, model);
    }
  }

  double number(double low, double high) { return low + (high - low) * static_cast<double>(random_() % 1000) / 1000; }
  const char* one_of(std::initializer_list<const char*> choices) { return choices.begin()[random_() % choices.size()]; }

  const char* underlying() {
    return one_of({"A", "B", "{basket: {A: 0.5, C: 0.5}}", "{worst_of: [C, A, B]}", "{best_of: [B, C]}"});
  }

  // Each trade is the inside of a map.
  std::string text(const std::vector<std::string>& trades) const {
    return fmt::format("{}instruments:\n  - {{{}}}\n", head_, fmt::join(trades, "}\n  - {"));
  }

  std::vector<Row> rows(const std::vector<std::string>& trades) const {
    EXPECT_EQ(faults_of(text(trades)), "") << text(trades);
    return rows_of(text(trades));
  }

  static constexpr double rate = 0.03;

 private:
  std::mt19937 random_;
  std::string head_;
};

}  // namespace lockstep::test
