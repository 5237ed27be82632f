// A local vol that has been fitted to quotes. In each span it depends on the moneyness alone, and the last span's
// holds from then on.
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
  };

  double slices_per_span() const override { return 1; }
  double variance_clock(double time) const override;
  double reach(const VolSlice& slice, double side) const override;
  Reading at(const VolSlice& slice, double moneyness) const override;

  // Roughly, the moneyness below which the price lies with this chance at a time in a slice.
  double quantile(const VolSlice& slice, double time, double chance) const;

  std::size_t span_of(const VolSlice& slice) const { return slice.span < spans.size() ? slice.span : spans.size() - 1; }

  std::vector<Span> spans;  // one for each expiry
};

}  // namespace lockstep
