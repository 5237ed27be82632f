// The line is Theil and Sen's, of medians, so that a stale neighbour does not bend it.
#include "engine/market/stale_quotes.hpp"

#include <algorithm>

namespace lockstep {
namespace {

constexpr std::size_t neighbours_each_side = 3;

// A stale quote is off the line by more than this many times its neighbours' usual distance, and by this much vol.
constexpr double stale_ratio = 8;
constexpr double least_stale_miss = 0.003;

double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

bool is_off_line(const QuotePoint& point, const std::vector<const QuotePoint*>& neighbours) {
  std::vector<double> slopes = {};
  for (const QuotePoint* a : neighbours) {
    for (const QuotePoint* b : neighbours) {
      if (a->strike < b->strike) slopes.push_back((b->vol - a->vol) / (b->strike - a->strike));
    }
  }
  const double slope = slopes.empty() ? 0 : median(std::move(slopes));
  std::vector<double> levels(neighbours.size());
  std::ranges::transform(neighbours, levels.begin(),
                         [&](const QuotePoint* other) { return other->vol + slope * (point.strike - other->strike); });
  const double level = median(levels);
  for (double& other : levels) other = abs(other - level);
  return point.miss(level) > max(stale_ratio * median(levels), least_stale_miss);
}

}  // namespace

// The outermost have no line to go by.
void mark_stale(std::span<QuotePoint> points) {
  if (points.size() <= 2 * neighbours_each_side) return;
  for (std::size_t i = 2; i + 2 < points.size(); ++i) {
    if (!points[i].spread) continue;
    std::vector<const QuotePoint*> neighbours;
    for (std::size_t j = i - std::min(i, neighbours_each_side); j <= i + neighbours_each_side && j < points.size();
         ++j) {
      if (j != i) neighbours.push_back(&points[j]);
    }
    points[i].is_stale = is_off_line(points[i], neighbours);
  }
}

}  // namespace lockstep
