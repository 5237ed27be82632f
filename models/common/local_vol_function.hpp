// A local vol as its table reads it, whether it comes from Dupire's formula or from a fit.
//
// Prices and dividends are deflated: divided by what the spot would grow to by their time if it paid no cash. A span
// runs from one quoted expiry to the next, and one more follows the last. In a span, the price less the dividends still
// to come in it moves without a drop (Buehler 2010). Only that smooth part has a vol.
#pragma once

#include <span>
#include <vector>

#include "models/common/times.hpp"

namespace lockstep {

// The mean of the deflated price, after any dividend at that time.
inline double deflated_forward(std::span<const TimedValue> dividends, double time) {
  double value = 1;
  for (std::size_t i = 0; i < dividends.size() && !is_before(time, dividends[i].time); ++i) value -= dividends[i].value;
  return value;
}

// A stretch of time in which the vol depends on the price alone.
struct VolSlice {
  double start, end;
  std::size_t span;
  double forward, owed;          // the price is `owed` in dividends, plus a smooth part with this forward
  double low = 0;                // the y of the first node, where y is the log of the deflated price
  double scale = 0, offset = 0;  // from y to the position among the cells
  double roughness = 0;          // see LocalVolTable; from today to its end
  double excess_variance = 0;    // see RateCorrection; the most up to its end
};

class LocalVolFunction {
 public:
  struct Reading {
    double vol;      // of the smooth part
    double density;  // of its log, roughly, and in any unit
  };

  virtual ~LocalVolFunction() = default;

  virtual double slices_per_span() const = 0;  // but for those that dividends add

  // The implied variance at the forward, added up over the spans up to `time`.
  virtual double variance_clock(double time) const = 0;

  // A moneyness is the log of the smooth part over its forward. Hardly a path gets past this one, on the side of -1
  // or 1.
  virtual double reach(const VolSlice& slice, double side) const = 0;
  virtual Reading at(const VolSlice& slice, double moneyness) const = 0;

  // Both in order of time.
  std::vector<double> expiries;
  std::vector<TimedValue> dividends;
};

}  // namespace lockstep
