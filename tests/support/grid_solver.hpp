// Values a trade on one asset by explicit finite differences. It shares no code and no method with the engine.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

namespace lockstep::test {

struct GridMarket {
  double spot = 100, rate = 0, yield = 0, vol = 0.2;
  std::map<double, double> dividends = {};
  double intensity = 0, jump_mean = 0, jump_vol = 0;
};

// A trade has a value for each of its states, and starts in the first. On each date, `decide` turns the values just
// after it into those just before. A date sees a dividend of the same time.
struct GridTrade {
  std::vector<double> dates;
  std::function<void(std::size_t date, double price, std::span<double> values)> decide;
  std::size_t states = 1;
};

struct GridRisk {
  double price, delta, gamma, vega, rho, theta;
};

GridRisk solve_on_grid(const GridMarket& market, const GridTrade& trade);

}  // namespace lockstep::test
