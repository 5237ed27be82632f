// Joins quoted smiles into a surface of implied variance, across cash dividends, and finds arbitrage in the quotes.
//
// Strikes and dividends come deflated, and the smiles are those of the smooth part of the price: see
// local_vol_function.hpp.
#pragma once

#include <algorithm>
#include <span>

#include "models/common/local_vol_function.hpp"
#include "models/common/smile.hpp"

namespace lockstep {

struct SurfaceRow {
  double expiry;
  std::vector<double> strikes, vols;  // in order of strike
};

// Implied variance is linear in time across a span.
struct Span {
  double start, end;
  Smile from, to;
  std::vector<Smile::Knot> quotes = {};                                        // that `to` was fitted to
  double forward_variance = std::max(to(0).variance - from(0).variance, 0.0);  // that it adds at the forward
};

struct Flaw {
  std::size_t expiry, strike;  // positions
  const char* cause;
  double size;    // in vol
  bool material;  // arbitrage of more than 0.2 vol points, within three standard deviations of the forward
};

struct ImpliedSurface {
  std::vector<TimedValue> dividends;
  std::vector<Span> spans;  // one up to each expiry, and one after the last
  std::vector<Flaw> flaws;

  double forward(double time) const { return deflated_forward(dividends, time); }
};

// Both in order of time. The forward must stay above 0 up to the last expiry. If the quotes are only a perturbation
// away from those of `before`, it spares the fits that would come out the same, and the search for flaws.
ImpliedSurface fit_surface(std::span<const SurfaceRow> quotes, std::vector<TimedValue> dividends, double horizon,
                           const ImpliedSurface* before = nullptr);

}  // namespace lockstep
