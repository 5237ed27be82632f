// Market data and the model of each asset.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "lockstep/quotes.hpp"

namespace lockstep {

// One number for all times, or pillars.
using TermStructure = std::variant<double, std::vector<Dated>>;

struct BlackScholes {
  static constexpr std::string_view type = "black_scholes";
  TermStructure vol = unset;
};

// Black implied vols on the forward.
struct Surface {
  std::vector<Time> expiries = {};
  std::vector<double> strikes = {};
  std::vector<std::vector<double>> vols = {};  // a row for each expiry; `unset` is a hole
};

struct LocalVol {
  static constexpr std::string_view type = "local_vol";
  Surface surface = {};  // empty if the asset has quotes
};

struct Heston {
  static constexpr std::string_view type = "heston";
  double v0 = unset;
  double kappa = unset;
  double theta = unset;
  double sigma = unset;
  double rho = unset;
};

struct Jumps {
  double intensity = unset;  // a year
  double mean = unset;       // of the log of a jump
  double vol = unset;        // likewise
};

struct Merton {
  static constexpr std::string_view type = "merton";
  BlackScholes diffusion = {};
  Jumps jumps = {};
};

struct Bates {
  static constexpr std::string_view type = "bates";
  Heston diffusion = {};
  Jumps jumps = {};
};

struct RoughBergomi {
  static constexpr std::string_view type = "rough_bergomi";
  TermStructure vol = unset;  // of a variance swap
  double hurst = unset;
  double eta = unset;  // the vol of the variance
  double rho = unset;
};

// Stochastic local vol: Heston's model, with a leverage function that reprices the asset's quotes.
struct Slv {
  static constexpr std::string_view type = "slv";
  double v0 = unset;
  double kappa = unset;
  double theta = unset;
  double sigma = unset;
  double rho = unset;
  double mixing = 1;  // scales sigma
  std::uint64_t particles = 131'072;
};

using Model = std::variant<BlackScholes, LocalVol, Heston, Merton, Bates, RoughBergomi, Slv>;

// Which of a model's parameters are fitted to the asset's quotes: these, by keys like "rho" or "jumps.mean" and from
// their given values; or else all that are `unset`.
struct Fit {
  std::optional<std::vector<std::string>> parameters = {};
};

// For an asset in another currency than the payments. FX is the pay currency for one unit of the asset's.
struct Quanto {
  TermStructure rate = unset;  // of the asset's own currency
  double fx_vol = unset;
  double correlation = unset;
};

struct Asset {
  double spot = unset;
  TermStructure dividend_yield = 0.0;
  Model model = {};
  std::vector<Dated> fixings = {};    // observed prices, today's or earlier
  std::vector<Dated> dividends = {};  // cash amounts by ex-date
  std::optional<Quanto> quanto = {};
  std::optional<Quotes> quotes = {};
  std::optional<Fit> fit = {};  // a job file has it among the model's keys
};

struct CorrelationPair {
  std::string first = {}, second = {};
  double value = unset;
};

struct CorrelationMatrix {
  std::vector<std::string> assets = {};
  std::vector<std::vector<double>> matrix = {};
};

// A number stands for every pair.
using Correlation = std::variant<double, std::vector<CorrelationPair>, CorrelationMatrix>;

struct Market {
  TermStructure rate = unset;  // continuously compounded
  std::map<std::string, Asset> assets = {};
  std::vector<Date> holidays = {};
  std::optional<Correlation> correlation = {};
  bool repair_correlation = false;
};

}  // namespace lockstep
