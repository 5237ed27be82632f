// What a report's charts show of a trade: how its price settled, and some of its paths.
#pragma once

#include "engine/analyses/priced_book.hpp"
#include "engine/analyses/pricing.hpp"

namespace lockstep {

inline constexpr std::size_t charted_trades = 12;
inline constexpr std::size_t charted_times = 400;  // along one axis

// The first paths of the run itself.
struct Sample {
  struct Line {
    u64 path;
    std::size_t asset;  // among `assets`, if there are any
    std::vector<double> levels;
  };

  std::size_t steps = 0;
  std::vector<double> times;        // of the lines' points: today, and the steps or some of them
  std::vector<std::string> assets;  // without an underlying, the lines follow these, as shares of their spots
  std::vector<Line> lines;
  std::vector<std::string> random_rates;
  std::vector<Line> discounts;  // on the same paths, in the currencies of those
  std::vector<double> values;   // of many more paths than have lines; as in Explanation
};

struct Study {
  std::size_t trade;
  std::vector<Row> prefixes;  // the rows of ever longer runs; the last is the trade's own
  Sample sample;
  Landmarks landmarks;
};

// Of the largest trades that were simulated, in order of size. The work is bounded, and the same on every machine.
std::vector<Study> study_largest(const PricedBook& priced, const Rules& rules, Processors& processors,
                                 Progress& progress);

// At most charted_times of the positions below `count`, evenly spread, and with the last.
std::vector<std::size_t> thinned(std::size_t count);

}  // namespace lockstep
