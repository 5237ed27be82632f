// Seeded random markets of three currencies, with the closed forms that hold in them.
#pragma once

#include <fmt/ranges.h>

#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <random>

#include "tests/support/jobs.hpp"

namespace lockstep::test {

// Its vol steps at 2 years.
struct GaussianRate {
  double rate, reversion, early_vol, late_vol;

  std::string keys() const {
    return fmt::format("rate: {}, rate_model: {{type: hull_white, reversion: {}, vol: {{2: {}, 30: {}}}}}", rate,
                       reversion, early_vol, late_vol);
  }

  // At `time`, of the bond that matures at `end`.
  double bond_vol(double time, double end) const {
    const double life = end - time;
    return (time < 2 ? early_vol : late_vol) * (reversion == 0 ? life : -std::expm1(-reversion * life) / reversion);
  }
};

// SAP is in EUR. EURUSD and JPYUSD are each quoted one way or the other, as X and Y.
class CurrencyMarket {
 public:
  enum Factor { usd, eur, jpy, x, y, sap, factors };
  static constexpr double x_vol = 0.1, y_vol = 0.13, sap_vol = 0.22, eurusd = 1.25, jpyusd = 0.008;

  explicit CurrencyMarket(unsigned seed) : random_(seed), is_x_inverse_(seed % 2 == 1), is_y_inverse_(seed % 4 > 1) {
    constexpr std::array reversions = {0.0, 1e-7, 0.001, 0.05, -0.03, 0.9};
    for (GaussianRate& own : rates) {
      own = {.rate = number(-0.01, 0.05),
             .reversion = reversions.at(random_() % reversions.size()),
             .early_vol = number(0.004, 0.02),
             .late_vol = number(0.004, 0.02)};
    }
    for (auto& own : loadings_) own = {number(-0.7, 0.7), number(-0.7, 0.7)};
  }

  // Of EURUSD and JPYUSD, however they are quoted.
  double correlation(int a, int b) const {
    return a == b ? 1 : loadings_.at(a)[0] * loadings_.at(b)[0] + loadings_.at(a)[1] * loadings_.at(b)[1];
  }

  // Of the log of a forward, given each factor's vol in it at a time.
  template <class Vols>
  double variance(double end, const Vols& vols_at) const {
    const auto squared = [&](double time) {
      const std::array<double, factors> vols = vols_at(time);
      double sum = 0;
      for (int a = 0; a < factors; ++a) {
        for (int b = 0; b < factors; ++b) sum += vols.at(a) * vols.at(b) * correlation(a, b);
      }
      return sum;
    };
    using Rule = boost::math::quadrature::gauss<double, 30>;
    return Rule::integrate(squared, 0, 2) + Rule::integrate(squared, 2, end);
  }

  // Each trade is the inside of a map.
  std::string text(const std::vector<std::string>& trades, std::string_view x_model = "",
                   std::string_view more = "") const {
    constexpr std::array names = {"USD", "EUR", "JPY", "X", "Y", "SAP"};
    const auto side = [&](int a) { return (a == x && is_x_inverse_) || (a == y && is_y_inverse_) ? -1 : 1; };
    std::vector<std::string> pairs;
    for (int a = 0; a < factors; ++a) {
      for (int b = 0; b < a; ++b)
        pairs.push_back(fmt::format("[{}, {}, {}]", names.at(a), names.at(b), side(a) * side(b) * correlation(a, b)));
    }
    const auto flat = [](double vol) { return fmt::format("{{type: black_scholes, vol: {}}}", vol); };
    return fmt::format(
        "market: {{currency: USD, {}, currencies: {{EUR: {{{}}}, JPY: {{{}}}}}, correlation: [{}], assets: {{"
        "X: {{pair: [{}], spot: {}, model: {}}}, Y: {{pair: [{}], spot: {}, model: {}}}, "
        "SAP: {{currency: EUR, spot: 100, model: {}}}}}}}\ninstruments:\n  - {{{}}}\n{}",
        rates[usd].keys(), rates[eur].keys(), rates[jpy].keys(), fmt::join(pairs, ", "),
        is_x_inverse_ ? "USD, EUR" : "EUR, USD", is_x_inverse_ ? 1 / eurusd : eurusd,
        x_model.empty() ? flat(x_vol) : std::string(x_model), is_y_inverse_ ? "USD, JPY" : "JPY, USD",
        is_y_inverse_ ? 1 / jpyusd : jpyusd, flat(y_vol), flat(sap_vol), fmt::join(trades, "}\n  - {"), more);
  }

  double discount(Factor currency, double time) const { return std::exp(-rates.at(currency).rate * time); }

  std::array<GaussianRate, 3> rates = {};

 private:
  double number(double low, double high) { return low + (high - low) * static_cast<double>(random_() % 1000) / 1000; }

  std::mt19937 random_;
  bool is_x_inverse_, is_y_inverse_;
  std::array<std::array<double, 2>, factors> loadings_ = {};
};

inline double black_call(double forward, double strike, double variance) {
  const auto cdf = [](double z) { return std::erfc(-z / std::sqrt(2.0)) / 2; };
  const double d1 = std::log(forward / strike) / std::sqrt(variance) + std::sqrt(variance) / 2;
  return forward * cdf(d1) - strike * cdf(d1 - std::sqrt(variance));
}

// Within four errors of their difference, as if they were independent.
inline testing::AssertionResult agree(const Row& a, const Row& b, double largest_error, double slack = 0) {
  if (b.status != Status::ok) return is_worth(b, a.price, largest_error);
  Row both = a;
  both.std_error = std::hypot(a.std_error, b.std_error);
  return is_worth(both, b.price, largest_error, slack);
}

}  // namespace lockstep::test
