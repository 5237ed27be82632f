// Interpolation among the knots, and in the distributions.
#include "models/common/fitted_vol.hpp"

#include <algorithm>

#include "numerics/hyperbolic.hpp"

namespace lockstep {
namespace {

constexpr double chance_beyond_reach = 3e-6;

// The position of the second of the two values around `value`.
std::size_t interval_of(const std::vector<double>& values, double value) {
  return std::upper_bound(values.begin() + 1, values.end() - 1, value) - values.begin();
}

double quantile_at_end(const FittedVol::Span& span, double chance) {
  const std::size_t i = interval_of(span.chances, chance);
  const double share = (chance - span.chances[i - 1]) / max(span.chances[i] - span.chances[i - 1], 1e-300);
  return span.moneyness[i - 1] + std::clamp(share, 0.0, 1.0) * (span.moneyness[i] - span.moneyness[i - 1]);
}

}  // namespace

double VolKnots::moneyness(u32 knot) const { return width * hyperbolic_sine(first + knot * spacing); }

VolKnots::Position VolKnots::position(double moneyness) const {
  const double steps = std::clamp((inverse_hyperbolic_sine(moneyness / width) - first) / spacing, 0.0, count - 1.0);
  const u32 left = std::min(static_cast<u32>(steps), count - 2);
  return {left, steps - left};
}

double FittedVol::Span::option_value(double strike, double sign) const {
  double value = 0;
  for (std::size_t i = 1; i < chances.size(); ++i)
    value += (chances[i] - chances[i - 1]) * max(sign * (exp((moneyness[i - 1] + moneyness[i]) / 2) - strike), 0.0);
  return value;
}

double FittedVol::variance_clock(double time) const {
  double total = 0;
  double start = 0;
  for (std::size_t span = 0; start < time; ++span) {
    const double end = span < spans.size() ? min(time, expiries[span]) : time;
    each_share(span, [&](std::size_t i, double share) {
      total += share * spans[i].forward_variance * (end - start) / duration(i);
    });
    start = end;
  }
  return total;
}

double FittedVol::vol_at(std::size_t span, double moneyness) const {
  double variance = 0;
  each_share(span, [&](std::size_t i, double share) {
    const double vol = spans[i].knots.position(moneyness).vol(spans[i].log_vols);
    variance += share * vol * vol;
  });
  return sqrt(variance);
}

// Its square is linear in time, as a variance is.
double FittedVol::quantile(const VolSlice& slice, double time, double chance) const {
  const std::size_t i = span_of(slice);
  const double last = quantile_at_end(spans[i], chance);
  if (i == 0 || i < slice.span) return std::clamp(last * sqrt(time / expiries[i]), -30.0, 30.0);
  const double first = quantile_at_end(spans[i - 1], chance);
  const double share = (time - expiries[i - 1]) / (expiries[i] - expiries[i - 1]);
  return __builtin_copysign(sqrt(first * first + share * (last * last - first * first)), last);
}

double FittedVol::reach(const VolSlice& slice, double side) const {
  return quantile(slice, slice.end, side < 0 ? chance_beyond_reach : 1 - chance_beyond_reach);
}

LocalVolFunction::Reading FittedVol::at(const VolSlice& slice, double moneyness) const {
  const Span& span = spans[span_of(slice)];
  const std::size_t i = interval_of(span.moneyness, moneyness * sqrt(expiries[span_of(slice)] / slice.end));
  return {.vol = vol_at(slice.span, moneyness),
          .density = (span.chances[i] - span.chances[i - 1]) / (span.moneyness[i] - span.moneyness[i - 1])};
}

}  // namespace lockstep
