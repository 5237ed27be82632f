// The log of the level is Gaussian. Each asset's shock moves it by that asset's vol, and each rate's by its vol times
// the exposure B of a bond that matures at the expiry.
#include "engine/exposure/terminal_formula.hpp"

#include <boost/math/quadrature/gauss.hpp>

#include "engine/market/short_rate.hpp"
#include "models/common/correlation.hpp"
#include "models/common/merge_times.hpp"

namespace lockstep {

TerminalFormula::TerminalFormula(const BookedTrade& trade, const SetContext& set)
    : trade_(trade), claim_(*trade.replication->claim), market_(set.market) {
  const Price& price = trade.level.parts.front();
  add_factor(trade.payoff.assets[price.asset], price.is_inverse ? -1 : 1);
  for (const auto [pair, is_inverse] : price.rates) add_factor(trade.payoff.assets[pair], is_inverse ? -1 : 1);

  // Every vol is constant between two of these, and no B bends much.
  const std::vector<double>& valuations = set.joint.valuations;
  std::vector<double> knots = {claim_.expiry};
  merge_before_end(knots, valuations);
  double speed = 0;
  for (const u32 index : trade.market_assets()) {
    const AssetData& asset = market_.assets[index];
    if (const Curve* variance = asset.diffusion->lognormal_variance())
      merge_before_end(knots, variance->pillars(), &Curve::Pillar::time);
    if (!asset.is_rate()) continue;
    merge_before_end(knots, rate_model_of(asset).vols(), &TimedValue::time);
    speed = max(speed, abs(rate_model_of(asset).reversion()));
  }
  std::vector<double> even;
  for (int i = 1; i < speed * claim_.expiry; ++i) even.push_back(i / speed);
  merge_before_end(knots, even);

  using Rule = boost::math::quadrature::gauss<double, 7>;
  moments_.resize(std::ranges::lower_bound(valuations, claim_.expiry - time_tolerance) - valuations.begin());
  Moments sum;
  for (std::size_t i = knots.size() - 1, left = moments_.size(); left > 0; --i) {
    sum.mean += Rule::integrate([&](double time) { return rates_at(time).mean; }, knots[i - 1], knots[i]);
    sum.variance += Rule::integrate([&](double time) { return rates_at(time).variance; }, knots[i - 1], knots[i]);
    if (!is_before(valuations[left - 1], knots[i - 1])) moments_[--left] = sum;
  }
}

void TerminalFormula::add_factor(u32 asset, double power) {
  const auto known = std::ranges::find(factors_, asset, &Factor::asset);
  known != factors_.end() ? void(known->power += power) : factors_.push_back({asset, power});
  const auto [earned, forgone] = random_currencies(market_.assets[asset], market_);
  if (earned) add_factor(market_.short_rate(*earned), power);
  if (forgone) add_factor(market_.short_rate(*forgone), -power);
}

// From the factor where it has both, since that may be of a repaired matrix.
double TerminalFormula::correlation(u32 a, u32 b) const {
  const std::vector<u32>& assets = trade_.payoff.assets;
  const auto [first, second] = std::pair(position_among(assets, a), position_among(assets, b));
  if (std::max(first, second) < assets.size()) return correlation_between(first, second, *trade_.correlation);
  return market_.correlations.between(a, b).value();
}

// One that is random is left out, since only a forward has one.
double TerminalFormula::vol(u32 asset, double time) const {
  const AssetData& data = market_.assets[asset];
  if (data.is_rate()) return rate_model_of(data).vol_before(time);
  const Curve* const variance = data.diffusion->lognormal_variance();
  if (variance == nullptr) return 0;
  const std::span<const Curve::Pillar> pillars = variance->pillars();
  const auto next = std::ranges::upper_bound(pillars, time, {}, &Curve::Pillar::time);
  const double start = next == pillars.begin() ? 0 : next[-1].time;
  const double end = next == pillars.end() ? start + 1 : next->time;
  return sqrt(max(variance->integral(start, end), 0.0) / (end - start));
}

TerminalFormula::Moments TerminalFormula::rates_at(double time) const {
  const auto loading = [&](u32 asset, double maturity) {
    const AssetData& data = market_.assets[asset];
    return vol(asset, time) * (data.is_rate() ? bond_exposure(rate_model_of(data).reversion(), maturity - time) : 1);
  };
  const std::optional<ShortRate>& numeraire = trade_.payoff.numeraire;
  Moments rates;
  for (const auto [asset, power] : factors_) {
    const double own = loading(asset, claim_.expiry);
    double drift = (market_.assets[asset].is_rate() ? own : -own) / 2;
    for (const FxLeg leg : trade_.measure.route_of(market_.assets[asset], market_))
      drift -= leg.power() * correlation(asset, leg.pair) * vol(leg.pair, time);
    if (numeraire) {
      const u32 rate = trade_.payoff.assets[numeraire->asset];
      drift -= correlation(asset, rate) * loading(rate, claim_.payment);
    }
    rates.mean += power * own * drift;
    for (const Factor other : factors_)
      rates.variance +=
          power * own * other.power * loading(other.asset, claim_.expiry) * correlation(asset, other.asset);
  }
  return rates;
}

Expr TerminalFormula::value(std::size_t valuation, PathPoint& now) const {
  const auto [mean, variance] = moments_[valuation];
  Expr log_growth = mean + variance / 2;
  for (const auto [asset, power] : factors_) {
    const AssetData& data = market_.assets[asset];
    log_growth = plus(log_growth, times(power, data.is_rate() ? -now.log_bond_surprise(data.currency, claim_.expiry)
                                                              : Expr(data.forward_growth(now.time(), claim_.expiry))));
  }
  const auto of_each = [&](Op op) { return [&, op](u32 asset) { return now.input(op, trade_.payoff.assets[asset]); }; };
  const Expr forward = trade_.level.of(of_each(Op::spot), of_each(Op::growth)) * exp(log_growth);
  const double on_curve = trade_.measure.discounting(market_).discount(now.time(), claim_.payment);
  return on_curve * exp(now.log_bond_surprise(trade_.measure.currency, claim_.payment)) *
         claim_.mean(forward, variance);
}

}  // namespace lockstep
