// A local vol that has been fitted to quotes. In each span it depends on the moneyness alone.
#pragma once

#include "models/common/local_vol_function.hpp"
#include "numerics/exp.hpp"

namespace lockstep {

// Points at equal steps of asinh(moneyness / width). The log of the vol is linear between them, and flat outside.
struct VolKnots {
  struct Position {
    u32 left;      // the knot before it
    double share;  // of the way to the next

    double vol(std::span<const double> log_vols) const {
      return exp(log_vols[left] + share * (log_vols[left + 1] - log_vols[left]));
    }
  };

  double width = 0;
  double first = 0, spacing = 0;
  u32 count = 0;

  double moneyness(u32 knot) const;
  Position position(double moneyness) const;
};

class FittedVol final : public LocalVolFunction {
 public:
  struct Span {
    VolKnots knots;
    std::vector<double> log_vols;
    double forward_variance;  // that it adds at the forward
    // The distribution at its end: the chance of lying below each moneyness.
    std::vector<double> moneyness, chances;

    double option_value(double strike, double sign) const;  // from those, on a forward of 1; a call's sign is 1
  };

  double slices_per_span() const override { return 1; }
  double variance_clock(double time) const override;
  double reach(const VolSlice& slice, double side) const override;
  Reading at(const VolSlice& slice, double moneyness) const override;

  // Roughly, the moneyness below which the price lies with this chance at a time in a slice.
  double quantile(const VolSlice& slice, double time, double chance) const;

  std::size_t span_of(const VolSlice& slice) const { return slice.span < spans.size() ? slice.span : spans.size() - 1; }

  // Calls visit(span, share) for those whose variances make up a slice's span. After the last expiry, that is the mean
  // over the second half of the time up to it: the last span alone may be a day with an event.
  template <class Visit>
  void each_share(std::size_t span, const Visit& visit) const {
    if (span < spans.size()) return visit(span, 1.0);
    const double half = expiries.back() / 2;
    for (std::size_t i = 0; i < spans.size(); ++i) {
      if (expiries[i] > half) visit(i, min(duration(i), expiries[i] - half) / half);
    }
  }

  double duration(std::size_t span) const { return expiries[span] - (span > 0 ? expiries[span - 1] : 0); }
  double vol_at(std::size_t span, double moneyness) const;

  std::vector<Span> spans;  // one for each expiry
};

}  // namespace lockstep
