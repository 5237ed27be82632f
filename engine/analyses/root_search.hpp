// Finds where a price meets its target, in few prices and with no bracket to start from.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "lockstep/results.hpp"

namespace lockstep {

// The price at a term, on the same draws each time; none where the trade cannot have that term.
using PriceAt = std::function<std::optional<Figure>(double term)>;

struct Root {
  std::optional<Figure> term;
  std::string failure = {};  // why there is none; it follows the term's name
};

// `first` is the price at `start`. A price that is linear in the term takes two more.
Root find_root(double start, Figure first, double target, const PriceAt& price_at);

}  // namespace lockstep
