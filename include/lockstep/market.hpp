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

// For an asset whose currency the market does not have. FX is the pay currency for one unit of the asset's.
struct Quanto {
  TermStructure rate = unset;  // of the asset's own currency
  double fx_vol = unset;
  double correlation = unset;
};

// Its price is so many of `quote` for one of `base`.
struct CurrencyPair {
  std::string base = {}, quote = {};
};

struct Asset {
  double spot = unset;
  TermStructure dividend_yield = 0.0;
  Model model = {};
  std::vector<Dated> fixings = {};    // observed prices, today's or earlier
  std::vector<Dated> dividends = {};  // cash amounts by ex-date
  std::optional<Quanto> quanto = {};
  std::optional<Quotes> quotes = {};
  std::optional<Fit> fit = {};               // a job file has it among the model's keys
  std::optional<std::string> currency = {};  // the market's, if not given
  std::optional<CurrencyPair> pair = {};     // in place of a currency and a yield
};

struct CorrelationPair {
  std::string first = {}, second = {};
  double value = unset;
};

struct CorrelationMatrix {
  std::vector<std::string> assets = {};
  std::vector<std::vector<double>> matrix = {};
};

// A number stands for any two assets that are not currency pairs. A currency's name stands for its short rate.
using Correlation = std::variant<double, std::vector<CorrelationPair>, CorrelationMatrix>;

// A European swaption on a swap that starts at its expiry.
struct SwaptionQuote {
  Time expiry = {};
  Tenor tenor = {};                       // of the swap
  double vol = unset;                     // normal: 0.01 is 100 basis points a year
  std::optional<double> strike = {};      // at the money, if not given
  Tenor every = {1, Tenor::Unit::years};  // between the fixed leg's payments
  DayCount day_count = DayCount::actual_365;
};

// A Gaussian short rate that keeps today's curve. It has a `vol`, or else `swaptions` to fit one to.
struct HullWhite {
  static constexpr std::string_view type = "hull_white";
  double reversion = unset;
  TermStructure vol = unset;  // pillars give the vol up to each time
  std::vector<SwaptionQuote> swaptions = {};
};

struct Currency {
  TermStructure rate = unset;  // continuously compounded
  std::vector<Date> holidays = {};
  std::optional<HullWhite> rate_model = {};
  std::vector<Dated> rate_fixings = {};  // simple rates, by the day from which they ran
};

struct Market {
  TermStructure rate = unset;  // continuously compounded
  std::map<std::string, Asset> assets = {};
  std::vector<Date> holidays = {};
  std::optional<Correlation> correlation = {};
  bool repair_correlation = false;
  std::optional<std::string> currency = {};         // that `rate`, `holidays` and the last two belong to
  std::map<std::string, Currency> currencies = {};  // the others
  std::optional<HullWhite> rate_model = {};
  std::vector<Dated> rate_fixings = {};
};

}  // namespace lockstep
