// Made-up quotes, and jobs on them.
#pragma once

#include <functional>
#include <numeric>

#include "tests/support/closed_forms.hpp"
#include "tests/support/jobs.hpp"

namespace lockstep::test {

// By time, and the log of the strike over the forward.
using VolSurface = std::function<double(double, double)>;

// Gatheral and Jacquier's SSVI, with a skew like an equity index's.
inline double skewed_vol(double time, double moneyness) {
  const double atm = 0.22 * 0.22 * time;
  const double x = moneyness * 0.9 / std::sqrt(atm * (1 + atm));
  const double rho = -0.65;
  return std::sqrt(atm / 2 * (1 + rho * x + std::sqrt((x + rho) * (x + rho) + 1 - rho * rho)) / time);
}

// Of an undiscounted call.
inline double vol_of_call(double call, double forward, double strike, double time) {
  double vol = 2;
  for (double step = 1; step > 1e-14; step /= 2) vol += black(forward, strike, vol * vol * time) > call ? -step : step;
  return vol;
}

// On the forwards of `flat`: nine strikes to an expiry, from about two deviations below to about one and a half above.
inline Quotes quotes_of(const VolSurface& vol, const std::vector<double>& expiries = {0.1, 0.5, 1, 2}) {
  Quotes quotes;
  for (const double time : expiries) {
    for (int i = -5; i <= 3; ++i) {
      const double moneyness = 0.1 * i * std::sqrt(time);
      quotes.rows.push_back({time, flat.forward(time) * std::exp(moneyness), {}, vol(time, moneyness)});
    }
  }
  return quotes;
}

inline Asset quoted_asset(const Model& model, const Quotes& quotes, const std::optional<Fit>& fit = {}) {
  return {.spot = flat.spot, .dividend_yield = flat.yield, .model = model, .quotes = quotes, .fit = fit};
}

// The asset is A.
inline JobSpec job_on(const Asset& asset, const std::vector<Trade>& trades = {}, const Simulation& simulation = {}) {
  return {.market = {flat.rate, {{"A", asset}}}, .simulation = simulation, .instruments = trades};
}

inline AssetCalibration calibrate(const Job& job) {
  return Engine({.device = Device::cpu}).calibrate(job).assets.at("A");
}
inline AssetCalibration calibrate(const Asset& asset) { return calibrate(Job(job_on(asset))); }

inline Trade put(double strike, double time) { return {.terms = European{Option::put, strike, time}}; }

// By simulation, in vol points, for each of the quotes of quotes_of.
inline std::vector<double> repricing_errors(const Asset& asset) {
  std::vector<Trade> trades;
  const std::vector<Quote> quotes = asset.quotes.value_or(Quotes{}).rows;
  trades.reserve(quotes.size());
  for (const Quote& quote : quotes) {
    const double strike = quote.strike.value_or(0);
    trades.push_back({.terms = European{strike < flat.spot ? Option::put : Option::call, strike, quote.expiry}});
  }
  const std::vector<Row> rows =
      price(Job(job_on(asset, trades, {.paths = 1 << 17, .generator = Generator::sobol}))).rows;
  std::vector<double> errors(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double time = std::get<double>(quotes[i].expiry.value);
    const double strike = quotes[i].strike.value_or(0);
    double forward = flat.forward(time);
    for (const auto& [when, amount] : asset.dividends) {
      const double paid = std::get<double>(when.value);
      if (paid <= time) forward -= amount * flat.forward(time) / flat.forward(paid);
    }
    const double call = rows[i].price / flat.discount(time) + (strike < flat.spot ? forward - strike : 0);
    errors[i] = 100 * std::abs(vol_of_call(call, forward, strike, time) - quotes[i].vol.value_or(0));
  }
  return errors;
}

inline double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace lockstep::test
