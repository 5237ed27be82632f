// Wings, the change of smile at dividends, and the tests for arbitrage.
#include "models/implied_surface.hpp"

#include <algorithm>

#include "models/black.hpp"

namespace lockstep {
namespace {

using Knot = Smile::Knot;

constexpr double material_vol = 1e-3;
constexpr double negligible_vol = 1e-6;

double out_of_the_money(double moneyness) { return moneyness < 0 ? -1 : 1; }

// The smile of the price less `owed`, given that of the price. `forward` is that of the difference.
Smile less_dividends(const Smile& smile, double forward, double owed) {
  if (owed == 0) return smile;
  std::vector<Knot> knots;
  for (const auto [moneyness, variance] : smile.knots()) {
    const double strike = (forward + owed) * exp(moneyness);
    // Close to what is owed, the implied variance of the rest grows without bound.
    if (strike - owed < min(owed, forward / 2)) continue;
    const double shifted = log((strike - owed) / forward);
    const double sign = out_of_the_money(moneyness);
    const double price = black(forward + owed, strike, variance, sign);
    // Where a price underflows, its distance in standard deviations is all that matters.
    const double stretch = shifted / moneyness;
    knots.push_back({shifted, price > 1e-250 ? implied_variance(forward, strike - owed, price, sign)
                                             : variance * stretch * stretch});
  }
  return Smile(std::move(knots));
}

// Knots past the last quote on one side. They extend the growth of variance over the span, not the variance itself,
// and that growth at most halves, so the wings of two expiries never cross.
std::vector<Knot> wing(const Smile& from, const Smile& growth, const Knot& edge, double side) {
  const Smile::Point at_edge = growth(edge.moneyness);
  const double base = max(at_edge.variance, 1e-3 * edge.variance);
  const double slope = at_edge.variance < base ? 0 : side * at_edge.slope;
  const double unit = sqrt(edge.variance) / 2;
  std::vector<Knot> knots;
  double distance = unit;
  for (int i = 0; i < 7 && distance < 100; ++i, distance *= 2) {
    const double rise = slope * distance;
    const double damping = rise < 0 ? sqrt(1 + 4 * rise * rise / (base * base)) : 1;
    const double moneyness = edge.moneyness + side * distance;
    knots.push_back({moneyness, from(moneyness).variance + base + rise / damping});
  }
  return knots;
}

Smile with_wings(const std::vector<Knot>& quoted, const Smile& from) {
  std::vector<Knot> increments = quoted;
  for (Knot& knot : increments) knot.variance -= from(knot.moneyness).variance;
  const Smile growth(std::move(increments));
  std::vector<Knot> knots = wing(from, growth, quoted.front(), -1);
  std::reverse(knots.begin(), knots.end());
  for (const std::vector<Knot>& part : {quoted, wing(from, growth, quoted.back(), 1)}) {
    knots.insert(knots.end(), part.begin(), part.end());
  }
  return Smile(std::move(knots));
}

// The highest variance at knot j that leaves no butterfly or spread with a negative price.
double highest_variance(const std::vector<Knot>& knots, std::size_t j) {
  const double sign = out_of_the_money(knots[j].moneyness);
  const auto strike = [&](std::size_t i) { return exp(knots[i].moneyness); };
  const auto price = [&](std::size_t i) { return black(1, strike(i), knots[i].variance, sign); };
  // Before the first quote stands strike 0, and after the last, a call can only get cheaper.
  const double left_strike = j == 0 ? 0 : strike(j - 1);
  const double left_price = j == 0 ? max(sign, 0.0) : price(j - 1);
  const double slope =
      j + 1 == knots.size() ? (1 - sign) / 2 : (price(j + 1) - left_price) / (strike(j + 1) - left_strike);
  const double bound = left_price + slope * (strike(j) - left_strike);
  return price(j) <= max(bound, 1e-250) ? infinity() : implied_variance(1, strike(j), bound, sign);
}

}  // namespace

double ImpliedSurface::forward(double time) const {
  double value = 1;
  for (std::size_t i = 0; i < dividends.size() && !is_before(time, dividends[i].time); ++i) value -= dividends[i].value;
  return value;
}

ImpliedSurface fit_surface(std::span<const Quotes> quotes, std::vector<TimedValue> dividends, double horizon) {
  ImpliedSurface surface = {std::move(dividends), {}, {}};
  std::vector<Span>& spans = surface.spans;
  double lowest = infinity();  // moneyness among the last expiry's quotes
  double highest = -infinity();
  for (const Quotes& row : quotes) {
    const double start = spans.empty() ? 0 : spans.back().end;
    const double forward = surface.forward(row.expiry);
    const double owed = surface.forward(start) - forward;
    Smile from = spans.empty() ? Smile() : less_dividends(spans.back().to, forward, owed);
    std::vector<Knot> knots;
    for (std::size_t j = 0; j < row.strikes.size(); ++j) {
      knots.push_back({log(row.strikes[j] / forward), row.vols[j] * row.vols[j] * row.expiry});
    }
    for (std::size_t j = 0; j < knots.size(); ++j) {
      const auto [moneyness, variance] = knots[j];
      const auto vol_of = [&](double total) { return sqrt(max(total, 0.0) / row.expiry); };
      const auto report = [&](double excess, const char* cause) {
        const bool material = excess > material_vol && moneyness * moneyness < 9 * variance;
        if (excess > negligible_vol) surface.arbitrage.push_back({spans.size(), j, cause, material});
      };
      // Well outside the earlier expiry's quotes, its variance is only our own extrapolation.
      const double before = log((row.strikes[j] + owed) / (forward + owed));
      const double margin = sqrt(variance) / 2;
      if (before > lowest - margin && before < highest + margin) {
        report(vol_of(from(moneyness).variance) - row.vols[j],
               "calendar arbitrage: the option is cheaper than the earlier expiry allows");
      }
      report(row.vols[j] - vol_of(highest_variance(knots, j)),
             "butterfly arbitrage: the option is dearer than the strikes beside it allow");
    }
    lowest = knots.front().moneyness;
    highest = knots.back().moneyness;
    Smile to = with_wings(knots, from);
    spans.push_back({start, row.expiry, std::move(from), std::move(to)});
  }
  // After the last expiry, every strike's variance grows as fast as the forward's has on average.
  const Span& last = spans.back();
  const double end = max(horizon, 2 * last.end);
  std::vector<Knot> knots = last.to.knots();
  const double growth = max(last.to(0).variance, 1e-12) * (end - last.end) / last.end;
  for (Knot& knot : knots) knot.variance += growth;
  spans.push_back({last.end, end, last.to, Smile(std::move(knots))});
  return surface;
}

}  // namespace lockstep
