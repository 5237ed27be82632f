// What a job may ask for beyond prices. docs/risk.md says how each is found.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "lockstep/market.hpp"

namespace lockstep {

// Only a CVA has the last.
enum class Greek { delta, gamma, cross_gamma, vega, rho, theta, inputs, vega_by_expiry, hazard };

std::string_view to_string(Greek greek);

// One number for all assets, or one for each that is named. In a scenario, one number leaves currency pairs alone.
using ByAsset = std::variant<double, std::map<std::string, double>>;

// Text by which a book's totals are broken down, like {"desk": "exotics"}.
using Tags = std::map<std::string, std::string>;

struct Axis {
  enum class Moves { spot, vol, rate };
  Moves moves = Moves::spot;
  std::vector<ByAsset> points = {};
};

// Where a smile stays when the spot moves.
enum class Sticky { strike, moneyness };

// One number for every correlation that the market has, or one for each pair that is named.
using CorrelationMove = std::variant<double, std::vector<CorrelationPair>>;

struct Scenario {
  std::string name = {};
  std::optional<ByAsset> spot = {};  // relative
  std::optional<ByAsset> vol = {};   // added
  std::optional<double> rate = {};   // likewise
  std::vector<Axis> grid = {};       // the last runs fastest
  // In place of `rate`: added to the curves of these currencies, or to some of their pillars. "" is the market's own.
  std::map<std::string, TermStructure> rates = {};
  std::optional<Time> advance = {};                 // the later time at which the book is valued
  std::optional<ByAsset> vol_scale = {};            // a factor, which comes before `vol`
  std::optional<CorrelationMove> correlation = {};  // added
  std::optional<ByAsset> dividends = {};            // relative, of cash and of yields
  // Added as `vol` is, by asset and then by expiry. "" is every asset that one number would move.
  std::map<std::string, std::vector<Dated>> vols_by_expiry = {};
  Sticky sticky = Sticky::strike;
};

// Value at risk and expected shortfall over the job's scenarios, which are taken to be equally likely.
struct VarRequest {
  std::vector<double> confidence = {0.99};
  bool rows = true;  // whether the results keep each trade's row in each scenario
};

// Explains the change in value from the job's market to a later one.
struct PnlRequest {
  Market market = {};  // its times count from the later day
  Time advance = 0.0;  // that day
};

// Of a party that may default.
struct Credit {
  TermStructure hazard = unset;  // like a zero rate, each pillar is the average up to its time
  double recovery = unset;
};

// Each side posts what it owes beyond its threshold, which is infinite if it never posts.
struct Collateral {
  double threshold = 0;                      // the counterparty's
  std::optional<double> own_threshold = {};  // the same, if not given
  std::optional<Time> margin_period = {};    // from the last call that is met to the close-out; 0, if not given
};

struct NettingSet {
  std::string id = {};
  Credit counterparty = {};
  std::optional<Collateral> collateral = {};
};

// Whether what is paid on a date is still part of the exposure on that date.
enum class PaymentsOnDate { count, gone };

}  // namespace lockstep
