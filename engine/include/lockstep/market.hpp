// Market data and the model of each asset.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "lockstep/time.hpp"

namespace lockstep {

// One number for all times, or pillars.
using TermStructure = std::variant<double, std::vector<Dated>>;

struct BlackScholes {
  static constexpr std::string_view type = "black_scholes";
  TermStructure vol = unset;
};

using Model = std::variant<BlackScholes>;

struct Asset {
  double spot = unset;
  TermStructure dividend_yield = 0.0;
  Model model = {};
  std::vector<Dated> fixings = {};  // observed prices, today's or earlier
};

struct Market {
  TermStructure rate = unset;  // continuously compounded
  std::map<std::string, Asset> assets = {};
  std::vector<Date> holidays = {};
};

}  // namespace lockstep
