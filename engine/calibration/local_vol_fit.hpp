// Fits a local vol to quotes, one span after another, through Dupire's forward equation (after Andreasen and Huge
// 2011). Whatever the quotes, the result is a diffusion's, and so has no arbitrage.
#pragma once

#include <deque>
#include <memory>

#include "engine/base/progress.hpp"
#include "engine/calibration/span_problem.hpp"

namespace lockstep {

struct LocalVolFit {
  std::shared_ptr<const FittedVol> vol;
  std::deque<SpanLayout> layouts;

  // For each quote, in order. The second is what the earlier expiries alone would give it.
  std::vector<double> model_vols, least_vols;

  std::size_t bytes() const;  // roughly
};

// `start`, if there is one, is a fit of the same quotes before they moved.
LocalVolFit fit_local_vol(const VolQuotes& quotes, const LocalVolFit* start, Progress& progress);

}  // namespace lockstep
