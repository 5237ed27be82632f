// The features of each kind of underlying, and their polynomials.
#include "engine/exercise/features.hpp"

#include <utility>

#include "engine/exercise/regression.hpp"
#include "engine/instruments/geometric_basket.hpp"
#include "engine/plan/dynamics.hpp"
#include "engine/program/vanilla.hpp"

namespace lockstep {
namespace {

using Kind = Level::Kind;

// A polynomial sees a feature only this many standard deviations out.
constexpr double furthest = 5;

bool is_rainbow(const TradeMarket& market) {
  return market.exposure().level.kind == Kind::best_of || market.exposure().level.kind == Kind::worst_of;
}

template <class Test>
bool any_asset(const TradeMarket& market, const Test& test) {
  const std::vector<u32>& assets = market.exposure().assets;
  return std::any_of(assets.begin(), assets.end(), [&](u32 index) { return test(market.market().assets[index]); });
}

const HestonParameters* heston_of(const AssetData& asset) { return std::get_if<HestonParameters>(&asset.diffusion); }

}  // namespace

FeatureSet::FeatureSet(const TradeMarket& market)
    : levels(std::min<u32>(static_cast<u32>(market.exposure().assets.size()), is_rainbow(market) ? 3 : 2)),
      has_variance(any_asset(market,
                             [&](const AssetData& asset) {
                               const bool differs = asset.rough_variance(1) != market.asset(0).rough_variance(1);
                               return heston_of(asset) != nullptr || (is_rainbow(market) && differs);
                             })),
      has_floor(!market.single_asset()) {}

u64 training_bytes(const FeatureSet& features, std::size_t dates, u64 paths) {
  return ((paths - 1) / tile_lanes + 1) * tile_lanes * (dates * features.size() + lasting_states) * sizeof(double);
}

Expr Appraisal::continuation(const std::vector<Expr>& weights) const {
  Expr sum = weights[0];
  for (std::size_t i = 1; i < terms.size(); ++i) sum += weights[i] * terms[i];
  return european + unit * sum;
}

template <class Function>
std::vector<double> Features::by_date(const Function& function) const {
  std::vector<double> values(dates().size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = function(dates()[i], i);
  return values;
}

Features::Features(const ExerciseRight& right, const TradeMarket& market, std::vector<double> ratios)
    : right_(right),
      market_(market),
      ratios_(std::move(ratios)),
      set_(market),
      payments_(*right.dates),
      level_(market.level_at_spots()) {
  payments_.back() = right.last_payment;
  discounts_ = by_date([&](double, std::size_t i) { return market.market().rate.discount(payments_[i]); });
  double size = max(abs(right.strike), 1e-100);
  for (const Holding& holding : holdings_of(market)) size = max(size, max(abs(holding.value), abs(level_)));
  units_ = by_date([&](double, std::size_t i) { return size * discounts_[i]; });
  const AssetData& asset = market.asset(0);
  is_exact_ = market.single_asset() && std::holds_alternative<Curve>(asset.diffusion) && !asset.jumps &&
              !asset.pays_cash_by(dates().back());
}

double Features::european_today() const {
  const AssetData& asset = market_.asset(0);
  const double expiry = dates().back();
  return discounts_.back() * black(level_ * exp(asset.forward_growth(0, expiry)), right_.strike,
                                   asset.rough_variance(expiry), sign(right_.option));
}

// Its mean on the next date, if no dividend comes between.
Expr Features::next_growth(u32 asset, Expr growth, const OnDate& on_date) const {
  return growth * on_date(by_date([&](double date, std::size_t i) {
           return i + 1 < dates().size() ? exp(market_.asset(asset).forward_growth(date, dates()[i + 1])) : 0;
         }));
}

// Where the payoff is convex in the prices, waiting for the next date is worth at least the payoff at their means.
Expr Features::floor_from(Expr next_level, const OnDate& on_date) const {
  const Kind kind = market_.exposure().level.kind;
  const bool is_convex = kind != (right_.option == Option::call ? Kind::worst_of : Kind::best_of);
  const std::vector<double> discounts = by_date([&](double date, std::size_t i) {
    if (!is_convex || i + 1 == dates().size()) return 0.0;
    const auto spoils_the_mean = [&](const AssetData& asset) {
      const auto next = std::partition_point(asset.dividends.begin(), asset.dividends.end(),
                                             [&](TimedValue dividend) { return !is_before(date, dividend.time); });
      return shape_of(asset).quanto || (next != asset.dividends.end() && !is_before(dates()[i + 1], next->time));
    };
    return any_asset(market_, spoils_the_mean) ? 0 : discounts_[i + 1];
  });
  return on_date(discounts) * intrinsic(right_.option, next_level, right_.strike);
}

// Black's formula, on the forward less the dividends to come, and with the variance that is expected.
Expr Features::european_from(Expr growth, const std::vector<Expr>& features, const OnDate& on_date) const {
  const AssetData& asset = market_.asset(0);
  const double expiry = dates().back();
  const auto carry = [&](double date) { return asset.forward_growth(date, expiry); };
  Expr forward = growth * on_date(by_date([&](double date, std::size_t) { return level_ * exp(carry(date)); }));
  const std::vector<double> variances = by_date(
      [&](double date, std::size_t) { return max(asset.rough_variance(expiry) - asset.rough_variance(date), 1e-200); });
  Expr variance = on_date(variances);
  if (const HestonParameters* heston = heston_of(asset)) {
    const auto decayed = [&](double time) { return 1 / (1 + heston->kappa * time / 2); };
    const auto usual = [&](double date, std::size_t) {
      return heston->theta + (heston->v0 - heston->theta) * decayed(date) * decayed(date);
    };
    const auto span = [&](double date, std::size_t) {
      return (expiry - date) / (1 + heston->kappa * (expiry - date) / 1.5);
    };
    variance = max(variance + (features[1] - on_date(by_date(usual))) * on_date(by_date(span)), 0.05 * variance);
  }
  if (asset.pays_cash_by(expiry)) {
    const auto owed = [&](double date, std::size_t) {
      double sum = 0;
      for (const auto [time, cash] : asset.dividends) {
        if (is_before(date, time) && !is_before(expiry, time)) sum += cash * exp(carry(time));
      }
      return level_ / asset.spot * sum;
    };
    return discounts_.back() *
           black(max(forward - on_date(by_date(owed)), 0), right_.strike, variance, sign(right_.option));
  }
  const double strike = max(right_.strike, 1e-300);
  const Expr moneyness =
      features[0] + on_date(by_date([&](double date, std::size_t) { return log(level_ / strike) + carry(date); }));
  return discounts_.back() * black_formula<Expr>(forward, strike, moneyness, sqrt(variance), sign(right_.option));
}

std::vector<Expr> Features::observe(Moment& now) const {
  if (market_.single_asset()) {
    const Expr log_return = ratios_.empty() ? now.log_return(0) : now.log_return(0) + log_ratio();
    return set_.has_variance ? std::vector{log_return, now.variance(0)} : std::vector{log_return};
  }
  const auto growth = [&](u32 asset) {
    return ratios_.empty() ? now.growth(asset) : ratios_[asset] * now.growth(asset);
  };
  const Level& level = market_.exposure().level;
  const OnDate on_date = each_in(now);
  const auto variance = [&](u32 asset) {
    const AssetData& data = market_.asset(asset);
    return heston_of(data) != nullptr ? now.variance(asset) : data.rough_variance(dates().back()) / dates().back();
  };
  const std::vector<Holding> holdings = holdings_of(market_);
  std::vector<Expr> features;
  Expr chosen_variance = 0;
  if (is_rainbow(market_)) {
    const auto leads = [&](Expr a, Expr b) { return level.kind == Kind::best_of ? a > b : a < b; };
    const auto [first, second] =
        level.kind == Kind::best_of ? std::pair(Op::max, Op::min) : std::pair(Op::min, Op::max);
    for (const auto [asset, value] : holdings) {
      Expr rest = value * growth(asset);
      chosen_variance =
          features.empty() ? variance(asset) : select(leads(rest, features[0]), variance(asset), chosen_variance);
      for (Expr& held : features) rest = Expr::of(second, std::exchange(held, Expr::of(first, held, rest)), rest);
      if (features.size() < set_.levels) features.push_back(rest);
    }
  } else {
    const auto smaller = [](Holding a, Holding b) { return abs(a.value) < abs(b.value); };
    features = {now.level(), growth(std::max_element(holdings.begin(), holdings.end(), smaller)->asset)};
    features.resize(set_.levels, 0);
    for (const auto [asset, value] : holdings) chosen_variance += abs(value) * variance(asset);
  }
  if (set_.has_variance) features.push_back(chosen_variance);
  const auto spot = [&](u32 asset) { return market_.asset(asset).spot; };
  features.push_back(
      floor_from(level.of(spot, [&](u32 asset) { return next_growth(asset, growth(asset), on_date); }), on_date));
  return features;
}

Appraisal Features::appraise(const std::vector<Expr>& features, const Rule& rule, const OnDate& on_date,
                             std::optional<Expr> european) const {
  const Expr discount = on_date(discounts_);
  Appraisal path;
  path.unit = on_date(units_);
  if (market_.single_asset()) {
    const Expr growth = exp(features[0]);
    path.gain = discount * moneyness(right_.option, level_ * growth, right_.strike);
    path.european = european ? *european : european_from(growth, features, on_date);
    path.floor = is_exact_ ? path.european : floor_from(level_ * next_growth(0, growth, on_date), on_date);
  } else {
    path.gain = discount * moneyness(right_.option, features[0], right_.strike);
    path.floor = features.back();
  }

  std::vector<Expr> u;
  u.reserve(set_.scaled());
  for (u32 i = 0; i < set_.scaled(); ++i) {
    u.push_back(min(max((features[i] - on_date(rule.centres[i])) * on_date(rule.scales[i]), -furthest), furthest));
  }
  // The terms that matter most come first, since few paths are fitted with few terms.
  const Expr per_unit = 1 / path.unit;
  const Expr square = u[0] * u[0];
  std::vector<Expr>& terms = path.terms = {1, u[0], square};
  const auto add = [&](std::initializer_list<Expr> more) { terms.insert(terms.end(), more); };
  if (set_.has_variance) add({u.back(), u.back() * u[0]});
  if (set_.levels > 1) add({u[1], u[1] * u[0], u[1] * u[1]});
  add({square * u[0], path.gain * per_unit, (market_.single_asset() ? path.european : path.floor) * per_unit});
  if (set_.levels > 1) add({u[1] * square, u[1] * u[1] * u[0]});
  if (market_.single_asset() && !is_exact_) {
    // A spline, since jumps, dividends and skew leave more to explain than a cubic can.
    for (const double knot : {-1.0, 1.0, -2.5, 2.5, 0.0}) {
      const Expr beyond = knot < 0 ? max(knot - u[0], 0) : max(u[0] - knot, 0);
      add({beyond * beyond * (abs(knot) < 2 ? beyond : 1)});
    }
  }
  if (set_.levels > 1 && is_rainbow(market_)) {
    // The worth of a close second, which a polynomial misses.
    const Expr distance = abs(features[0] - features[1]) * on_date(rule.scales[0]);
    const Expr near = max(1 - distance, 0);
    const Expr nearer = max(1 - 4.0 * distance, 0);
    add({near * near, nearer * nearer, near * near * u[0]});
    if (set_.has_variance) add({near * near * u.back()});
  }
  if (set_.levels > 2) add({u[2], u[2] * u[0], u[2] * u[1], u[2] * u[2]});
  if (set_.levels > 1) add({u[1] * u[1] * u[1]});
  if (set_.has_variance)
    add({u.back() * u.back(), u.back() * square, set_.levels > 1 ? u.back() * u[1] : u.back() * u.back() * u[0]});
  terms.resize(std::min<std::size_t>(terms.size(), most_terms), 0);
  return path;
}

}  // namespace lockstep
