// The conventions are those of Reiswich and Wystup (2010), "A guide to FX options quoting conventions".
//
// A market strangle is a call and a put that both have the vol atm + bf, and their strikes from that vol too. The smile
// must give the pair the same price. Its own butterflies are solved for, and the pair's strikes become points as well,
// so that any fit through the points keeps that price.
#include "engine/market/fx_quotes.hpp"

#include <algorithm>
#include <boost/math/tools/roots.hpp>

#include "models/common/black.hpp"

namespace lockstep {
namespace {

struct FxWing {
  double delta, reversal, butterfly;
  std::array<const char*, 2> pillars, strangle_pillars;  // the put's and the call's
};

struct FxPoint {
  double moneyness, vol;
  const char* pillar;
};

// NaN if the function has one sign at both ends.
template <class Function>
double root_between(double low, double high, const Function& function) {
  if (!(function(low) * function(high) < 0)) return not_a_number();
  const auto is_close = [](double a, double b) { return abs(a - b) < 1e-14; };
  return boost::math::tools::bisect(function, low, high, is_close).first;
}

class FxSmile {
 public:
  FxSmile(const Quotes& quotes, const Quote& row, double time, double foreign_discount)
      : time_(time),
        atm_(row.atm.value_or(0)),
        has_premium_(quotes.delta == Quotes::Delta::spot_premium || quotes.delta == Quotes::Delta::forward_premium),
        discount_(quotes.delta == Quotes::Delta::spot || quotes.delta == Quotes::Delta::spot_premium ? foreign_discount
                                                                                                     : 1) {}

  // With the wings' butterflies taken as the smile's own. Where there is no such option, the moneyness is NaN.
  std::vector<FxPoint> points(std::span<const FxWing> wings) const {
    std::vector<FxPoint> found = {{(has_premium_ ? -0.5 : 0.5) * atm_ * atm_ * time_, atm_, "atm"}};
    for (const FxWing& wing : wings) {
      for (const double sign : {-1.0, 1.0}) {
        const double vol = atm_ + wing.butterfly + sign * wing.reversal / 2;
        found.push_back({moneyness_at(sign * wing.delta, vol), vol, wing.pillars.at(sign < 0 ? 0 : 1)});
      }
    }
    return found;
  }

  // With them taken as market strangles. There are none if no smile fits.
  std::vector<FxPoint> points_of_strangles(const std::vector<FxWing>& quoted) const {
    std::vector<FxWing> wings = quoted;
    for (int round = 0; round < 1000; ++round) {
      const std::vector<FxPoint> pillars = points(wings);
      std::vector<FxPoint> all = pillars;
      bool is_settled = true;
      for (std::size_t i = 0; i < wings.size(); ++i) {
        const double shortfall = add_strangle(quoted[i], pillars, all);
        if (!is_finite(shortfall)) return {};
        wings[i].butterfly += 0.4 * shortfall;
        is_settled = is_settled && abs(shortfall) < 1e-11;
      }
      if (is_settled) return all;
    }
    return {};
  }

 private:
  // A premium-adjusted call's delta rises and then falls with the strike, and the market takes the higher strike.
  double moneyness_at(double delta, double vol) const {
    const double sign = delta < 0 ? -1 : 1;
    const double wanted = abs(delta) / discount_;
    const double deviation = vol * sqrt(time_);
    if (!(vol > 0)) return not_a_number();
    const auto at_d2 = [&](double d2) { return -deviation * (d2 + deviation / 2); };
    if (!has_premium_) return wanted < 1 ? at_d2(sign * normal_quantile(wanted) - deviation) : not_a_number();
    const auto rise = [&](double d2) { return normal_density(d2) - deviation * normal_cdf(d2); };
    const double peak = sign < 0 ? 10 : root_between(-deviation, 10, rise);
    return at_d2(root_between(-10 - deviation, peak,
                              [&](double d2) { return exp(at_d2(d2)) * normal_cdf(sign * d2) - wanted; }));
  }

  // A parabola through the three pillars on that side of the smile, and its tangent beyond them. One polynomial through
  // five pillars swings so far outside them that a steep smile has no solution.
  static double vol_at(double moneyness, std::vector<FxPoint> pillars) {
    if (std::ranges::any_of(pillars, [](const FxPoint& pillar) { return !is_finite(pillar.moneyness); }))
      return not_a_number();
    std::ranges::stable_sort(pillars, {}, &FxPoint::moneyness);
    const FxPoint* const own = &pillars[moneyness < pillars[2].moneyness ? 0 : pillars.size() - 3];
    const auto slope = [&](int i) { return (own[i + 1].vol - own[i].vol) / (own[i + 1].moneyness - own[i].moneyness); };
    const double bend = (slope(1) - slope(0)) / (own[2].moneyness - own[0].moneyness);
    const double beyond = moneyness - std::clamp(moneyness, own[0].moneyness, own[2].moneyness);
    const double from_first = moneyness - own[0].moneyness;
    return own[0].vol + slope(0) * from_first + bend * (from_first * (moneyness - own[1].moneyness) - beyond * beyond);
  }

  // Adds its two strikes at the smile's vols, and returns by how much vol that leaves it too cheap.
  double add_strangle(const FxWing& wing, const std::vector<FxPoint>& pillars, std::vector<FxPoint>& all) const {
    const double vol = atm_ + wing.butterfly;
    double shortfall = 0;
    double vega = 0;
    for (const double sign : {-1.0, 1.0}) {
      const double moneyness = moneyness_at(sign * wing.delta, vol);
      const double own =
          all.emplace_back(FxPoint{moneyness, vol_at(moneyness, pillars), wing.strangle_pillars.at(sign < 0 ? 0 : 1)})
              .vol;
      shortfall +=
          black(1, exp(moneyness), vol * vol * time_, sign) - black(1, exp(moneyness), own * own * time_, sign);
      vega += black_by_variance(1, -moneyness, vol * vol * time_) * 2 * vol * time_;
    }
    return shortfall / vega;
  }

  double time_, atm_;
  bool has_premium_;
  double discount_;  // of a delta
};

}  // namespace

void check_fx_row(const Quote& quote, const Place& place) {
  if (quote.strike || quote.moneyness || quote.vol || quote.option || quote.price || quote.bid || quote.ask)
    return place.fail("is either an FX smile, with atm, rr25 and bf25, or one option, with a strike; not both");
  const bool has_outer_wing = quote.rr10 || quote.bf10;
  for (const auto& [key, value, is_needed] : {std::tuple("atm", quote.atm, true),
                                              {"rr25", quote.rr25, true},
                                              {"bf25", quote.bf25, true},
                                              {"rr10", quote.rr10, has_outer_wing},
                                              {"bf10", quote.bf10, has_outer_wing}}) {
    if (is_needed && !value) place[key].fail("is required");
    if (value && abs(place[key].finite(*value)) > limits::vol) place[key].vol_of_vol(abs(*value));
  }
  if (quote.atm) place["atm"].within(*quote.atm, 1e-4, limits::vol);
}

void add_fx_points(const Quotes& quotes, std::size_t row, const AssetData& asset, const Place& place,
                   QuotedSmile& smile) {
  if (std::ranges::any_of(smile.points, [](const QuotePoint& point) { return *point.pillar != '\0'; }))
    return place["expiry"].fail("has an FX smile already");
  const Quote& quote = quotes.rows[row];
  std::vector<FxWing> wings = {{0.25,
                                quote.rr25.value_or(0),
                                quote.bf25.value_or(0),
                                {"25 put", "25 call"},
                                {"25 strangle put", "25 strangle call"}}};
  if (quote.rr10)
    wings.push_back(
        {0.1, *quote.rr10, quote.bf10.value_or(0), {"10 put", "10 call"}, {"10 strangle put", "10 strangle call"}});
  const FxSmile fx(quotes, quote, smile.time, asset.yield.discount(smile.time));
  const std::vector<FxPoint> points =
      quotes.strangle == Quotes::Strangle::market ? fx.points_of_strangles(wings) : fx.points(wings);
  const auto is_sound = [](const FxPoint& point) {
    return is_finite(point.moneyness) && point.vol > 0 && point.vol <= limits::vol;
  };
  if (points.empty() || !std::ranges::all_of(points, is_sound)) {
    return place.fail(
        "no smile has these quotes: a vol would not be above 0, or no strike has the delta; check their units, and "
        "delta "
        "and strangle");
  }
  const double forward = asset.forward(smile.time);
  for (const auto& [moneyness, vol, pillar] : points) {
    smile.points.push_back({.row = row,
                            .strike = forward * exp(moneyness),
                            .vol = vol,
                            .weight = quote.weight.value_or(1),
                            .pillar = pillar});
  }
}

}  // namespace lockstep
