// One path of one trade, in full.
#pragma once

#include <optional>

#include "lockstep/instruments.hpp"
#include "lockstep/results.hpp"
#include "lockstep/time.hpp"

namespace lockstep {

struct Explanation {
  struct Step {
    double time = 0;
    std::optional<Date> date;            // if the time falls on one
    std::vector<double> draws;           // independent normals: each asset's, then the payoff's own
    std::vector<double> prices;          // of each asset
    std::optional<double> level;         // of the underlying, if the trade has one
    std::vector<double> discounts = {};  // from this time to today on this path, in each of `random_rates`
  };

  struct CashFlow {
    double time = 0;
    std::optional<Date> date;
    double amount = 0;  // for the trade's whole quantity, in its own currency
    double discount = 1;
  };

  // Where a party may end the trade. The amounts are as of the date of that payment, for one unit.
  struct Decision {
    double time = 0;
    std::optional<Date> date = {};
    double intrinsic = 0;
    std::optional<double> continuation;  // as the rule estimates it, where exercise could pay
    bool exercised = false;
    Party party = Party::holder;
  };

  std::string id;
  std::uint64_t path = 0;
  Status status = Status::ok;
  std::vector<Fault> faults;  // why the status is `error`
  double value = 0;           // the mean of this over all paths is the price
  std::vector<std::string> assets = {};
  std::vector<Step> steps = {};  // none, if nothing is left to chance
  std::vector<CashFlow> cash_flows = {};
  std::optional<double> control_adjustment = {};  // with a control variate, the price is the mean of value plus this
  std::vector<Decision> decisions = {};           // up to the exercise
  std::optional<double> weight = {};    // under importance sampling; `value` includes it, and the cash flows do not
  std::string currency = {};            // of the cash flows, where the market names one
  std::string reporting_currency = {};  // of `value`
  double fx_rate = 1;                   // today's, from the first to the second
  std::vector<std::string> random_rates = {};  // the currencies whose rates are simulated
};

// Many paths of one trade. The arrays run by path, then step, then asset or draw.
struct Paths {
  std::vector<std::string> assets;
  std::vector<double> times;  // the end of each step; none, if nothing is left to chance
  std::size_t step_draws = 0;
  std::vector<double> draws, prices;
  std::vector<double> levels;  // none for a script without an underlying
  std::vector<double> values;  // as in Explanation; NaN where the payoff is undefined
  std::vector<std::string> random_rates = {};
  std::vector<double> discounts = {};  // by path, then step, then random rate
};

}  // namespace lockstep
