// Dupire's formula in implied variance, kept within bounds.
#include "models/local_vol/dupire.hpp"

#include <algorithm>

namespace lockstep {
namespace {

constexpr double deviations_covered = 5;  // further out, the vol is flat
constexpr double density_floor = 0.04;    // over Black's; it holds the local vol to five times the forward implied one
constexpr double least_growth = 1e-4;     // of variance in time, over its average so far

// A span's two smiles at one moneyness.
struct SmileReadings {
  SmileReadings(const Span& given, double at) : span(given), moneyness(at), from(span.from(at)), to(span.to(at)) {}

  Smile::Point at(double time) const {
    const double share = (time - span.start) / (span.end - span.start);
    const auto mixed = [&](double first, double last) { return first + share * (last - first); };
    return {max(mixed(from.variance, to.variance), 1e-12 * time), mixed(from.slope, to.slope),
            mixed(from.curvature, to.curvature)};
  }

  double local_vol(const VolSlice& slice) const {
    const double time = (slice.start + slice.end) / 2;
    const Smile::Point point = at(time);
    const double growth = (to.variance - from.variance) / (span.end - span.start);
    return sqrt(max(growth, least_growth * point.variance / time) /
                max(relative_density(moneyness, point), density_floor));
  }

  const Span& span;
  double moneyness;
  Smile::Point from, to;
};

}  // namespace

DupireVol::DupireVol(ImpliedSurface given) : surface(std::move(given)) {
  dividends = surface.dividends;
  for (std::size_t i = 0; i + 1 < surface.spans.size(); ++i) expiries.push_back(surface.spans[i].end);
}

double DupireVol::variance_clock(double time) const {
  double total = 0;
  for (std::size_t i = 0; i < surface.spans.size() && surface.spans[i].start < time; ++i) {
    const Span& span = surface.spans[i];
    total += span.forward_variance * (min(time, span.end) - span.start) / (span.end - span.start);
  }
  return total;
}

// It lies deviations_covered from the forward, at its own implied variance.
double DupireVol::reach(const VolSlice& slice, double side) const {
  const auto variance_at = [&](double moneyness) {
    return SmileReadings(surface.spans[slice.span], moneyness).at(slice.end).variance;
  };
  const double furthest = min(3 * deviations_covered * sqrt(variance_at(0)), 30.0);
  double distance = 0;
  for (int i = 0; i < 8; ++i) {
    const double variance = variance_at(side * distance);
    distance = min(deviations_covered * sqrt(variance) + variance / 2, furthest);
  }
  return side * distance;
}

LocalVolFunction::Reading DupireVol::at(const VolSlice& slice, double moneyness) const {
  const SmileReadings smiles(surface.spans[slice.span], moneyness);
  const Smile::Point point = smiles.at(slice.end);
  return {.vol = smiles.local_vol(slice),
          .density = exp(-moneyness * moneyness / (2 * point.variance)) *
                     std::clamp(relative_density(moneyness, point), density_floor, 1.0)};
}

// By differences, each over a small share of the number's usual size.
DupireVol::NodeSlopes DupireVol::slopes_at(const VolSlice& slice, u32 node) const {
  constexpr double share = 1e-7;
  const TableNode base(slice, node);
  const SmileReadings smiles(surface.spans[slice.span], base.moneyness);
  const double vol = base.vol(smiles.local_vol(slice));
  const double variance = max(max(smiles.from.variance, smiles.to.variance), 1e-12);
  const auto by_reading = [&](Smile::Point SmileReadings::*smile) {
    const auto by = [&](double Smile::Point::*number, double step) {
      SmileReadings moved = smiles;
      moved.*smile.*number += step;
      return (base.vol(moved.local_vol(slice)) - vol) / step;
    };
    return Smile::Point{by(&Smile::Point::variance, share * variance), by(&Smile::Point::slope, share * sqrt(variance)),
                        by(&Smile::Point::curvature, share)};
  };
  NodeSlopes slopes = {.moneyness = base.moneyness,
                       .from = by_reading(&SmileReadings::from),
                       .to = by_reading(&SmileReadings::to),
                       .forward = 0,
                       .owed = 0};
  if (dividends.empty()) return slopes;
  const auto change = [&](double forward, double owed) {
    const TableNode moved(base.price, slice.forward + forward, slice.owed + owed);
    return moved.vol(SmileReadings(smiles.span, moved.moneyness).local_vol(slice)) - vol;
  };
  const double step = share * max(base.smooth, 1e-6 * base.price);
  slopes.forward = change(share * slice.forward, 0) / (share * slice.forward);
  slopes.owed = change(0, step) / step;
  return slopes;
}

}  // namespace lockstep
