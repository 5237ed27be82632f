// Its floor, and polynomials and splines in how far it is in the money.
#include "engine/exercise/vanilla_features.hpp"

#include "engine/instruments/geometric_basket.hpp"
#include "engine/plan/regression.hpp"
#include "engine/program/vanilla.hpp"
#include "models/common/correlation.hpp"

namespace lockstep {

bool keeps_forward(const AssetData& asset, double start, double end) {
  const auto next = std::ranges::partition_point(asset.dividends,
                                                 [&](TimedValue dividend) { return !is_before(start, dividend.time); });
  return !asset.has_random_quanto_drift() && (next == asset.dividends.end() || is_before(end, next->time));
}

double level_deviation(const TradeMarket& market, const std::vector<double>& correlation, double time) {
  const std::vector<Holding> holdings = holdings_of(market);
  double size = 1e-100;
  double together = 0;
  std::vector<double> exposures(holdings.size());
  for (const auto [asset, value] : holdings) {
    size += abs(value);
    together += exposures[asset] = value * sqrt(market.asset(asset).total_variance(time));
  }
  return (market.is_rainbow() ? together : deviation_of_sum(exposures, correlation)) / size;
}

VanillaFeatures::VanillaFeatures(const Payoff& payoff, const TradeMarket& market,
                                 const std::vector<double>& correlation, std::vector<double> ratios, std::size_t steps)
    : Features(payoff, market, std::move(ratios), steps), level_(market.level_at_spots()) {
  const Curve rate = market.discounting();
  discounts_ = by_date([&](double, std::size_t i) { return option().size * rate.discount((*option().payments)[i]); });
  double size = max(abs(option().strike), 1e-100);
  for (const Holding& holding : holdings_of(market)) size = max(size, max(abs(holding.value), abs(level_)));
  units_ = by_date([&](double, std::size_t i) { return size * discounts_[i]; });
  double parts = 0;
  for (const Holding& holding : holdings_of(market)) parts += abs(holding.value);
  const double spread =
      level_deviation(market, correlation, dates().back()) * (market.is_spread() ? parts : option().strike);
  inverse_spreads_ = by_date([&](double date, std::size_t i) {
    return 1 / max(discounts_[i] * spread * sqrt(1 - date / dates().back()), 1e-9 * units_[i]);
  });
  const AssetData& asset = market.asset(0);
  is_exact_ = market.single_asset() && asset.is_lognormal() && !asset.jumps && !asset.pays_cash_by(dates().back());
}

double VanillaFeatures::european_today() const {
  const AssetData& asset = market().asset(0);
  const double expiry = dates().back();
  return discounts_.back() * black(level_ * exp(asset.forward_growth(0, expiry)), option().strike,
                                   asset.total_variance(expiry), sign(option().option));
}

// Where the payoff is convex in the prices, waiting for the next date is worth at least the payoff at their means.
Expr VanillaFeatures::floor_of(const OfAsset& growth, const OnDate& on_date) const {
  const Level& level = market().underlying().level;
  if (level.kind == (option().option == Option::call ? Level::Kind::worst_of : Level::Kind::best_of)) return 0;
  const std::vector<double> discounts = by_date([&](double date, std::size_t i) {
    if (i + 1 == dates().size()) return 0.0;
    const auto spoils_the_mean = [&](const AssetData& asset) { return !keeps_forward(asset, date, dates()[i + 1]); };
    return market().any_asset(spoils_the_mean) ? 0 : discounts_[i + 1];
  });
  const auto next_growth = [&](u32 asset) {
    return growth(asset) * on_date(by_date([&](double date, std::size_t i) {
             return i + 1 < dates().size() ? exp(market().asset(asset).forward_growth(date, dates()[i + 1])) : 0;
           }));
  };
  const Expr next_level = level.of([&](u32 asset) { return market().asset(asset).spot; }, next_growth);
  return on_date(discounts) * intrinsic(option().option, next_level, option().strike);
}

ExerciseValues VanillaFeatures::boundary_values(Moment& now) const {
  const Expr growth = now.growth(0);
  ExerciseValues path;
  path.unit = now.each(units_);
  path.gain = now.each(discounts_) * moneyness(option().option, level_ * growth, option().strike);
  if (!is_exact_) {
    path.floor = floor_of([&](u32) { return growth; }, each_in(now));
    return path;
  }
  const AssetData& asset = market().asset(0);
  const double expiry = dates().back();
  const Expr carry =
      now.each(by_date([&](double date, std::size_t) { return level_ * exp(asset.forward_growth(date, expiry)); }));
  const Expr variance = now.each(
      by_date([&](double date, std::size_t) { return asset.total_variance(expiry) - asset.total_variance(date); }));
  path.floor = path.european =
      discounts_.back() * black(growth * carry, option().strike, variance, sign(option().option));
  return path;
}

void VanillaFeatures::add_own_features(const PathState& path, std::vector<Expr>& features) const {
  features.push_back(floor_of(path.growth, path.on_date));
}

ExerciseValues VanillaFeatures::exercise_values(const std::vector<Expr>& features, const DateScales& rule,
                                                const OnDate& on_date) const {
  ExerciseValues path;
  path.unit = on_date(units_);
  path.gain = on_date(discounts_) * moneyness(option().option, features[0], option().strike);
  path.floor = features[set().scaled()];

  const std::vector<Expr> u = rule.standardised(features);
  // The functions that matter most come first, since few paths are fitted with few of them.
  const Expr per_unit = 1 / path.unit;
  const Expr square = u[0] * u[0];
  std::vector<Expr>& basis = path.basis = {1, u[0], square};
  const auto add = [&](std::initializer_list<Expr> more) { basis.insert(basis.end(), more); };
  // The time value fades with the depth in the money, on a scale that shrinks towards the expiry.
  const Expr depth = path.gain * on_date(inverse_spreads_);
  const auto fading = [&](double end) {
    const Expr left = max(end - depth, 0);
    return left * left;
  };
  if (set().has_variance) add({u.back(), u.back() * u[0]});
  if (set().levels > 1) add({u[1], u[1] * u[0], u[1] * u[1]});
  add({square * u[0], fading(0.8), fading(1.5), fading(2.3), path.floor * per_unit});
  if (set().levels > 1 && market().is_rainbow()) {
    // The worth of a close second, which a polynomial misses.
    const Expr distance = abs(features[0] - features[1]) * rule.scales[0];
    const Expr near = max(1 - distance, 0);
    const Expr nearer = max(1 - 4.0 * distance, 0);
    add({near * near, nearer * nearer, near * near * u[0]});
    if (set().has_variance) add({near * near * u.back()});
  }
  if (set().levels > 2) add({u[2], u[2] * u[0], u[2] * u[2]});
  if (set().has_variance) add({u.back() * u.back(), u.back() * fading(1.5)});
  if (set().levels > 1) add({u[1] * square, u[1] * u[1] * u[0]});
  add({path.gain * per_unit});
  if (set().levels > 2) add({u[2] * u[1]});
  if (set().levels > 1) add({u[1] * u[1] * u[1]});
  if (set().has_variance) add({u.back() * square, set().levels > 1 ? u.back() * u[1] : u.back() * u.back() * u[0]});
  basis.resize(std::min<std::size_t>(basis.size(), largest_basis), 0);
  return path;
}

}  // namespace lockstep
