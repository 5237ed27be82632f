// An asset's quotes as a fit sees them: implied vols by moneyness, on a forward of 1 with no discounting.
#pragma once

#include <span>
#include <vector>

#include "models/common/times.hpp"

namespace lockstep {

struct VolQuote {
  double moneyness;  // the log of the strike over the forward
  double vol;
  double tolerance;  // a miss that is of no concern, in vol
  double weight;     // of its squared miss, in tolerances
};

struct SmileQuotes {
  double expiry;
  std::vector<VolQuote> quotes;  // at least one, in order of moneyness

  // Of those that have weight, linear between them and flat outside.
  double vol_at(double moneyness) const;
};

struct VolQuotes {
  std::vector<SmileQuotes> smiles;    // in order of time
  std::vector<TimedValue> dividends;  // deflated: see models/common/local_vol_function.hpp

  std::size_t size() const;
};

// The price of the option that is out of the money, which is the time value of both.
double time_value(double moneyness, double variance);

// No fit can resolve an option that is worth less than the first share of the forward. Up to the second, it counts in
// part, so that a fit changes smoothly as the spot moves.
inline constexpr double least_time_value = 1e-10;
inline constexpr double resolved_time_value = 1e-9;

struct ImpliedVol {
  double vol;
  double slope;  // by the time value
};

// Of a model's time value at a quote's strike. That may be out of range by the model's own error.
ImpliedVol implied_vol(const VolQuote& quote, double expiry, double value);

}  // namespace lockstep
