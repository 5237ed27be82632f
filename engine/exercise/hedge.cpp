// The positions follow Black's delta, with a ramp in place of the normal distribution.
#include "engine/exercise/hedge.hpp"

#include "engine/program/vanilla.hpp"

namespace lockstep {
namespace {

constexpr double delta_reach = 2.1;  // in standard deviations; the ramp is then within 0.02 of the distribution

// The cash that goes ex after `start` and by `end`, as a share of the spot, grown to `end`.
double owed(const AssetData& asset, double start, double end) {
  auto next =
      std::ranges::partition_point(asset.dividends, [&](TimedValue paid) { return !is_before(start, paid.time); });
  double sum = 0;
  for (; next != asset.dividends.end() && !is_before(end, next->time); ++next)
    sum += next->value / asset.spot * exp(asset.forward_growth(next->time, end));
  return sum;
}

}  // namespace

Hedge::Hedge(const BookedTrade& trade, double start, const TradeMarket& market, const BoundaryRule* boundary,
             PayoffBuilder& payoff)
    : option_(*trade.payoff.right->vanilla),
      market_(market),
      holdings_(holdings_of(market)),
      is_lognormal_(!market.is_spread() && option_.strike > 0),
      times_(*trade.payoff.right->dates) {
  times_.insert(times_.begin(), start);
  set_ratios(trade, boundary);
  const Positions first = positions([](u32) { return 1.0; }, 0.0, on_first_date);
  for (const Expr& held : first.held) held_.push_back(payoff.variable(*held.number()));
  account_ = payoff.variable(-*first.cost.number());
}

void Hedge::set_ratios(const BookedTrade& trade, const BoundaryRule* boundary) {
  const double expiry = times_.back();
  const bool is_sum = market_.underlying().level.kind == Level::Kind::basket;
  double size = 1e-100;
  for (const Holding& holding : holdings_) size += abs(holding.value);
  const double whole = level_deviation(market_, *trade.correlation, expiry) * (is_lognormal_ ? 1 : size);

  const Curve rate = market_.discounting();
  for (std::size_t i = 0; i < times_.size(); ++i) {
    const double time = max(times_[i], 0.0);
    double growth = 1e-100;
    double cash = 0;
    for (const auto [asset, value] : holdings_) {
      growth += abs(value) / size * exp(market_.asset(asset).forward_growth(time, expiry));
      cash += value * owed(market_.asset(asset), time, expiry) / (is_sum ? 1 : static_cast<double>(holdings_.size()));
    }
    const double deviation = max(whole * sqrt(1 - time / expiry), 1e-9);
    const double centre = (option_.strike + cash) / growth;
    centres_.push_back(is_lognormal_ ? log(centre) - deviation * deviation / 2 : centre);
    slopes_.push_back(sign(option_.option) / (delta_reach * deviation));
    caps_.push_back(max(rate.discount(time), rate.discount(expiry) * growth));
    sizes_.push_back(rate.discount(expiry) * growth);
    if (boundary == nullptr || !is_lognormal_) continue;
    const std::vector<ByDate>& ends = option_.option == Option::put ? boundary->highest : boundary->lowest;
    const double end = ends[ends.size() / 3][std::max<std::size_t>(i, 1) - 1];
    if (is_finite(end))
      sizes_.back() = caps_.back() / max(*ramp((end - centres_.back()) * slopes_.back()).number(), 0.3);
  }
}

// Each holding's part in the level's move. A best-of or a worst-of shares it among those that may yet lead.
std::vector<Expr> Hedge::shares(const OfAsset& growth, Expr level, const OnDate& on_date) const {
  const Level::Kind kind = market_.underlying().level.kind;
  std::vector<Expr> shares(holdings_.size(), 1);
  if (kind != Level::Kind::best_of && kind != Level::Kind::worst_of) return shares;
  const Expr closeness = 1.5 * abs(on_date(slopes_)) / max(level, 1e-100);
  Expr total = 0;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const Expr near = max(1 - abs(holdings_[i].value * growth(holdings_[i].asset) - level) * closeness, 0);
    total += shares[i] = near * near;
  }
  const Expr scale = 1 / max(total, 1);
  for (Expr& share : shares) share *= scale;
  return shares;
}

// Takes the position away where its mean would not be exact: with a quanto drift that is random, or so low that a
// dividend might be cut short.
Expr Hedge::mean_cost(const Holding& holding, Expr growth, Expr& held, const OnDate& on_date) const {
  const AssetData& asset = market_.asset(holding.asset);
  if (asset.has_random_quanto_drift()) return held = 0.0;
  std::vector<double> factors(times_.size());
  std::vector<double> cash(times_.size());
  std::vector<double> least(times_.size());
  for (std::size_t i = 0; i + 1 < times_.size(); ++i) {
    factors[i] = exp(asset.forward_growth(times_[i], times_[i + 1]));
    cash[i] = owed(asset, max(times_[i], 0.0), times_[i + 1]);
    if (cash[i] == 0) continue;
    const double variance = max(asset.total_variance(times_[i + 1]) - asset.total_variance(max(times_[i], 0.0)), 0.0);
    least[i] = cash[i] / factors[i] * exp(1 + 5 * sqrt(variance) + variance / 2);
  }
  Expr mean = growth * on_date(std::move(factors));
  if (asset.pays_cash_by(times_.back())) {
    held = growth >= on_date(std::move(least)) && held;
    mean = mean - on_date(std::move(cash));
  }
  return held * mean;
}

Hedge::Positions Hedge::positions(const OfAsset& growth, Expr log_return, const OnDate& on_date) const {
  const Expr level = market_.underlying().level.of([&](u32 asset) { return market_.asset(asset).spot; }, growth);
  Expr place = level;
  if (is_lognormal_) place = market_.single_asset() ? log_return + log(holdings_[0].value) : log(level);
  const Expr delta = min(ramp((place - on_date(centres_)) * on_date(slopes_)) * on_date(sizes_), on_date(caps_));
  Positions found = {shares(growth, level, on_date), 0.0};
  for (std::size_t i = 0; i < holdings_.size(); ++i) {
    const Expr whole = sign(option_.option) * option_.size * holdings_[i].value * delta;
    found.held[i] = found.held[i].is(1) ? whole : found.held[i] * whole;
    found.cost += mean_cost(holdings_[i], growth(holdings_[i].asset), found.held[i], on_date);
  }
  return found;
}

Expr Hedge::rebalance(Moment& now) const {
  Expr gains = now[account_];
  for (std::size_t i = 0; i < holdings_.size(); ++i) gains += now[held_[i]] * now.growth(holdings_[i].asset);
  const auto on_date = [&](std::vector<double> values) {
    values.erase(values.begin());
    return now.each(std::move(values));
  };
  const Positions next = positions([&](u32 asset) { return now.growth(asset); }, now.log_return(0), on_date);
  for (std::size_t i = 0; i < holdings_.size(); ++i) now[held_[i]] = next.held[i];
  now[account_] = gains - next.cost;
  return gains;
}

}  // namespace lockstep
