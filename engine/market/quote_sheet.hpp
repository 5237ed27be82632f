// An asset's quotes once they have been checked: implied vols at fixed strikes, and the rows that were of no use.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lockstep/quotes.hpp"
#include "numerics/lane.hpp"

namespace lockstep {

struct QuotePoint {
  std::size_t row;  // an FX row gives several points
  double strike, vol;
  double weight = 1;
  std::optional<Pair<double>> spread = {};  // the vols of its bid and its ask
  bool is_in_the_money = false;             // and given by its price
  bool is_stale = false;                    // it then has no weight
  const char* pillar = "";                  // of an FX smile, like "25 put"

  // How far another vol lies outside its spread, or from its own, if those have all moved by `shift`.
  double miss(double other, double shift = 0) const {
    const auto [low, high] = spread.value_or(Pair<double>{vol, vol});
    return max(max(low + shift - other, other - high - shift), 0.0);
  }
};

struct QuotedSmile {
  Time expiry;  // as its first row gives it
  double time;
  std::vector<QuotePoint> points = {};  // at least one, in order of strike
};

struct DroppedQuote {
  std::size_t row;
  const char* reason;
};

struct QuoteSheet {
  std::vector<QuotedSmile> smiles = {};  // in order of time
  std::vector<DroppedQuote> dropped = {};
  std::size_t surface_strikes = 0;  // if it came from a surface, whose cells are then its rows
  std::vector<std::string> warnings = {};

  // Within the asset, like "quotes[3]".
  std::string place_of(std::size_t row) const {
    if (surface_strikes == 0) return "quotes[" + std::to_string(row) + ']';
    return "model.surface.vols[" + std::to_string(row / surface_strikes) + "][" +
           std::to_string(row % surface_strikes) + ']';
  }
};

}  // namespace lockstep
