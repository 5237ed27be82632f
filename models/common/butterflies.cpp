// The hull, by Andrew's monotone chain.
#include "models/common/butterflies.hpp"

#include "models/common/black.hpp"

namespace lockstep {
namespace {

struct StruckPrice {
  double strike, price;
};

// Past the last corner the hull has `last_slope`, since a call can only get cheaper.
std::vector<StruckPrice> lower_hull(const std::vector<StruckPrice>& points, double last_slope) {
  const auto slope = [](StruckPrice a, StruckPrice b) { return (b.price - a.price) / (b.strike - a.strike); };
  std::vector<StruckPrice> hull;
  for (const StruckPrice point : points) {
    if (!hull.empty() && point.strike == hull.back().strike) {
      if (point.price >= hull.back().price) continue;
      hull.pop_back();
    }
    while (hull.size() > 1 && slope(hull.end()[-2], point) < slope(hull.end()[-2], hull.back())) hull.pop_back();
    if (hull.empty() || slope(hull.back(), point) <= last_slope) hull.push_back(point);
  }
  const double beyond = points.back().strike + 1;
  hull.push_back({beyond, hull.back().price + last_slope * (beyond - hull.back().strike)});
  return hull;
}

}  // namespace

std::vector<double> highest_variances(const std::vector<Smile::Knot>& quotes) {
  std::vector<double> highest(quotes.size(), infinity());
  // Puts and calls have the same hull, but each is accurate only out of the money.
  for (const double sign : {-1.0, 1.0}) {
    std::vector<StruckPrice> points = {{0, max(sign, 0.0)}};
    for (const auto [moneyness, variance] : quotes)
      points.push_back({exp(moneyness), black(1, exp(moneyness), variance, sign)});
    const std::vector<StruckPrice> hull = lower_hull(points, (1 - sign) / 2);
    auto corner = hull.begin();
    for (std::size_t j = 0; j < quotes.size(); ++j) {
      const auto [strike, price] = points[j + 1];
      while (corner[1].strike <= strike) ++corner;
      const double share = (strike - corner->strike) / (corner[1].strike - corner->strike);
      const double bound = corner->price + share * (corner[1].price - corner->price);
      if (sign == out_of_the_money(quotes[j].moneyness) && price > max(bound, 1e-12))
        highest[j] = implied_variance(1, strike, bound, sign, quotes[j].variance);
    }
  }
  return highest;
}

}  // namespace lockstep
