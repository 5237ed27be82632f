// What a job may ask for beyond prices. docs/risk.md says how each is found.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "lockstep/market.hpp"

namespace lockstep {

enum class Greek { delta, gamma, cross_gamma, vega, rho, theta, inputs, vega_by_expiry };

std::string_view to_string(Greek greek);

// One number for all assets, or one for each that is named. In a scenario, one number leaves currency pairs alone.
using ByAsset = std::variant<double, std::map<std::string, double>>;

struct Axis {
  enum class Moves { spot, vol, rate };
  Moves moves = Moves::spot;
  std::vector<ByAsset> points = {};
};

struct Scenario {
  std::string name = {};
  std::optional<ByAsset> spot = {};  // relative
  std::optional<ByAsset> vol = {};   // added
  std::optional<double> rate = {};   // likewise
  std::vector<Axis> grid = {};       // the last runs fastest
  // In place of `rate`: added to the curves of these currencies, or to some of their pillars. "" is the market's own.
  std::map<std::string, TermStructure> rates = {};
};

}  // namespace lockstep
