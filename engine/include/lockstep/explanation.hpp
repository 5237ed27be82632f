// One path of one trade, in full.
#pragma once

#include <optional>

#include "lockstep/results.hpp"
#include "lockstep/time.hpp"

namespace lockstep {

struct Explanation {
  struct Step {
    double time = 0;
    std::optional<Date> date;     // if the time falls on one
    std::vector<double> draws;    // independent normals: each asset's, then the payoff's own
    std::vector<double> prices;   // of each asset
    std::optional<double> level;  // of the underlying, if the trade has one
  };

  struct CashFlow {
    double time = 0;
    std::optional<Date> date;
    double amount = 0;  // for the trade's whole quantity
    double discount = 1;
  };

  std::string id;
  std::uint64_t path = 0;
  Status status = Status::ok;
  std::vector<Fault> faults;  // why the status is `error`
  double value = 0;           // the mean of this over all paths is the price
  std::vector<std::string> assets;
  std::vector<Step> steps;  // none, if nothing is left to chance
  std::vector<CashFlow> cash_flows;
  std::optional<double> control_adjustment = {};  // with a control variate, the price is the mean of value plus this
};

}  // namespace lockstep
