// The change of smile at dividends, and the tests for arbitrage.
#include "models/common/implied_surface.hpp"

#include <algorithm>

#include "models/common/black.hpp"
#include "models/common/butterflies.hpp"
#include "models/common/smile_fit.hpp"

namespace lockstep {
namespace {

using Knot = Smile::Knot;

// In vol. A fit can share an arbitrage of twice its tolerance between the quotes on both sides of it.
constexpr double vol_tolerance = 1e-3;
constexpr double negligible = 1e-6;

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
    knots.push_back({shifted, price > 1e-250 ? implied_variance(forward, strike - owed, price, sign, variance)
                                             : variance * stretch * stretch});
  }
  return Smile(std::move(knots));
}

// Of the quotes of the surface's last span.
void find_flaws(const SurfaceRow& row, ImpliedSurface& surface) {
  const std::size_t index = surface.spans.size() - 1;
  const auto& [start, end, from, to, knots, forward_variance] = surface.spans.back();
  const double forward = surface.forward(end);
  const double owed = surface.forward(start) - forward;
  const double lowest = index == 0 ? infinity() : surface.spans[index - 1].quotes.front().moneyness;
  const double highest = index == 0 ? -infinity() : surface.spans[index - 1].quotes.back().moneyness;
  const std::vector<double> ceilings = highest_variances(knots);
  for (std::size_t j = 0; j < knots.size(); ++j) {
    const double moneyness = knots[j].moneyness;
    const double deviation = sqrt(knots[j].variance);
    const auto excess = [&](double variance) { return sqrt(max(variance, 0.0) / row.expiry) - row.vols[j]; };
    // Well outside the earlier expiry's quotes, its variance is only our own extrapolation.
    const double before = log((row.strikes[j] + owed) / (forward + owed));
    const bool overlaps = before > lowest - deviation / 2 && before < highest + deviation / 2;
    const double calendar = overlaps ? excess(from(moneyness).variance) : 0;
    const double butterfly = -excess(ceilings[j]);
    if (max(calendar, butterfly) > negligible) {
      const double size = max(calendar, butterfly);
      surface.flaws.push_back({index, j, calendar > butterfly ? "calendar arbitrage" : "butterfly arbitrage", size,
                               size > 2 * vol_tolerance && abs(moneyness) < 3 * deviation});
    } else if (const double miss = abs(excess(to(moneyness).variance));
               miss > vol_tolerance && abs(moneyness) < 2 * deviation) {
      surface.flaws.push_back({index, j, "a distance from the smooth smile", miss, false});
    }
  }
}

}  // namespace

ImpliedSurface fit_surface(std::span<const SurfaceRow> quotes, std::vector<TimedValue> dividends, double horizon,
                           const ImpliedSurface* before) {
  ImpliedSurface surface = {std::move(dividends), {}, {}};
  std::vector<Span>& spans = surface.spans;
  for (const SurfaceRow& row : quotes) {
    const double start = spans.empty() ? 0 : spans.back().end;
    const double forward = surface.forward(row.expiry);
    const double owed = surface.forward(start) - forward;
    const Span* known = before != nullptr ? &before->spans.at(spans.size()) : nullptr;
    const bool has_same_start =
        known != nullptr && !spans.empty() && (known - 1)->to.knots() == spans.back().to.knots() &&
        before->forward(known->start) == surface.forward(start) && before->forward(known->end) == forward;
    Smile from =
        has_same_start ? known->from : (spans.empty() ? Smile() : less_dividends(spans.back().to, forward, owed));
    std::vector<Knot> knots;
    knots.reserve(row.strikes.size());
    for (std::size_t j = 0; j < row.strikes.size(); ++j) {
      knots.push_back({log(row.strikes[j] / forward), row.vols[j] * row.vols[j] * row.expiry});
    }
    const bool is_same = known != nullptr && known->quotes == knots && known->from.knots() == from.knots();
    Smile to = is_same ? known->to : fit_smile(knots, from);
    spans.push_back(
        {.start = start, .end = row.expiry, .from = std::move(from), .to = std::move(to), .quotes = std::move(knots)});
    if (before == nullptr) find_flaws(row, surface);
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
