// A bump goes with the narrowest feature of the value, since its bias is of second order in its share of that.
#include "engine/greeks/bump_sizes.hpp"

#include <cmath>

#include "engine/instruments/geometric_basket.hpp"
#include "engine/trade/time_grid.hpp"
#include "models/common/correlation.hpp"

namespace lockstep {
namespace {

// In standard deviations of the log of the price.
constexpr double delta_step = 0.1;
constexpr double gamma_step = 0.3;
constexpr double extrapolated_step = 0.375;
constexpr double smooth_share = 0.35;   // of those, for a value without steps, which is less noisy
constexpr double exercise_share = 0.6;  // likewise for one whose steps are hedged
constexpr double peaked_share = 0.6;    // likewise for a density that may have a narrow peak
constexpr double drift_step = 0.05;     // for rho and theta
constexpr double vol_step = 0.05;       // of the vol

constexpr double least_narrowness = 1e-3;

}  // namespace

double coarse(double size) {
  const double power = std::ldexp(1.0, std::ilogb(size));
  return size >= power * sqrt(2.0) ? power * sqrt(2.0) : power;
}

std::vector<std::pair<double, double>> slope_points(bool is_two_sided) {
  if (is_two_sided) return {{1, 0.5}, {-1, -0.5}};
  return {{0, -1.5}, {1, 2}, {2, -0.5}};
}

double largest_spot_bump(const Payoff& payoff) {
  return (payoff.is_at_a_level || payoff.is_at_a_kink ? 0.3 : 0.9) * payoff.level_distance;
}

double vol_bump(double lowest, double highest, double share) {
  return coarse(max(vol_step * share * max(lowest, highest / 4), 1e-5));
}

double particle_delay(const BookedTrade& trade) {
  return std::ldexp(1.0, std::ilogb(min(trade.payoff.last_time() / 32, 1.0 / 32)));
}

double time_step(const BookedTrade& trade, const MarketData& market) {
  const TimeGrid grid(trade, market);
  const double first = grid.first_knot();
  double step = min(first / 2, max(0.05 * first, 0.002 * grid.end()));
  for (const u32 index : trade.payoff.assets) {
    const AssetData& asset = market.assets[index];
    const double longest = drift_step * sqrt(asset.total_variance(grid.end())) * first / abs(asset.carry(0, first));
    step = min(max(longest, 1e-3 * first), step);
  }
  return step;
}

BumpSizes::BumpSizes(const BookedTrade& trade, const MarketData& market, const PayoffProfile& profile)
    : trade_(trade), market_(market), profile_(profile), assets_(trade.market_assets()) {
  const auto assets = static_cast<u32>(assets_.size());
  for (u32 asset = 0; asset < assets; ++asset) spreads_.push_back(spread(asset));
  for (u32 asset = 0; asset < assets; ++asset) narrownesses_.push_back(narrowness(asset));
}

// Without rare jumps, which leave the centre as narrow as it was.
double BumpSizes::spread(u32 asset) const {
  const std::optional<Jumps>& jumps = data(asset).jumps;

  const double whole = data(asset).total_variance(profile_.horizon);
  const double rare = jumps && jumps->intensity * profile_.horizon < 2 ? jump_variance(*jumps, profile_.horizon) : 0;
  return sqrt(max(whole - rare, 0.01 * whole));
}

// What the payoff compares may vary far less than the asset does, like a spread of assets that move together. This is
// the share of the asset's own spread that is left, up to 1.
double BumpSizes::narrowness(u32 asset) const {
  const std::size_t size = trade_.payoff.assets.size();
  if (trade_.measure.observed <= 1 || asset >= trade_.measure.observed || trade_.correlation == nullptr ||
      spreads_[asset] == 0)
    return 1;
  const std::vector<double>& factor = *trade_.correlation;
  std::vector<double> exposures(size);
  double share = 1;
  if (trade_.payoff.is_scripted) {
    share = deviation_given_others(asset, size, factor);
  } else if (trade_.level.kind == Level::Kind::basket) {
    const TradeUnderlying underlying = {trade_.payoff.assets, trade_.level};
    for (const auto [other, value] : holdings_of({market_, underlying})) exposures[other] = value * spreads_[other];
    if (exposures[asset] != 0) share = deviation_of_sum(exposures, factor) / abs(exposures[asset]);
  } else {
    for (u32 other = 0; other < trade_.measure.observed; ++other) {
      const double correlation =
          market_.correlations.between(trade_.payoff.assets[asset], trade_.payoff.assets[other]).value_or(0);
      const double ratio = spreads_[other] / spreads_[asset];
      if (other != asset) share = min(share, sqrt(max(1 + ratio * (ratio - 2 * correlation), 0.0)));
    }
  }
  return std::clamp(1.25 * share, least_narrowness, 1.0);
}

double BumpSizes::spot(u32 asset, double deviations) const {
  const Payoff& payoff = trade_.payoff;
  double share = payoff.is_vanilla_right() ? exercise_share : (profile_.has_steps ? 1 : smooth_share);
  if (data(asset).has_random_variance()) {
    const double width = data(asset).diffusion->peak_width(profile_.horizon);
    share = min(share, profile_.has_steps || payoff.right ? min(peaked_share, 0.85 * width) : width / 2);
  }
  deviations *= share;
  const double spread = spreads_[asset] * narrownesses_[asset];
  const double step = spread > 0
                          ? std::clamp(deviations * spread, 1e-7, profile_.has_steps ? deviations / 2 : deviations)
                          : (data(asset).base ? 1e-3 : 1e-5);
  return coarse(min(step, largest_spot_bump(trade_.payoff)));
}

bool BumpSizes::is_extrapolated(u32 asset) const {
  return profile_.has_steps && 2 * spot(asset, extrapolated_step) <= largest_spot_bump(trade_.payoff);
}
double BumpSizes::delta(u32 asset) const {
  return spot(asset, is_extrapolated(asset) ? extrapolated_step : delta_step);
}
double BumpSizes::gamma(u32 asset) const {
  return spot(asset, is_extrapolated(asset) ? extrapolated_step : gamma_step);
}

double BumpSizes::vol(u32 asset, double lowest, double highest) const {
  return vol_bump(lowest, highest, min(2 * narrownesses_[asset], 1.0));
}

double BumpSizes::rate() const {
  double least = infinity();
  const std::size_t observed = trade_.measure.observed;
  for (const double spread : std::span(spreads_).first(observed > 0 ? observed : spreads_.size()))
    least = min(least, spread);
  const double last = max(trade_.payoff.settlement.times->front(), 1e-3);
  return coarse(std::clamp(min(drift_step * least, 0.01) / last, 1e-6, 0.005));
}

bool BumpSizes::may_be_singular() const {
  const Payoff& payoff = trade_.payoff;
  if (payoff.is_at_a_kink || (payoff.is_at_a_level && payoff.events.empty())) return true;
  return payoff.status == Payoff::Status::simulated && trade_.measure.observed > 0 &&
         (std::ranges::min(std::span(spreads_).first(trade_.measure.observed)) == 0 ||
          std::ranges::min(narrownesses_) == least_narrowness);
}

}  // namespace lockstep
