// Under Hull-White, what 1 grows to over a period is lognormal in the forward measure of that period's end.
#include "engine/exposure/cap_formula.hpp"

#include "engine/market/short_rate.hpp"
#include "engine/program/vanilla.hpp"

namespace lockstep {

Expr caplets_value(const BookedTrade& trade, PathPoint& now) {
  const MarketData& market = now.market();
  const u32 currency = trade.measure.currency;
  const HullWhiteModel& model = rate_model_of(market.assets[market.short_rate(currency)]);
  const Curve discounting = trade.measure.discounting(market);
  const double time = now.time();
  Expr sum = 0;
  for (const auto [start, end, strike, notional, side] : trade.replication->caplets) {
    if (!is_before(time, start)) continue;
    const double rate_variance =
        model.rate_variance_at(start) - exp(-2 * model.reversion() * (start - time)) * model.rate_variance_at(time);
    const double exposure = bond_exposure(model.reversion(), end - start);
    const Expr surprise = now.log_bond_surprise(currency, end);
    const Expr growth =
        exp(now.log_bond_surprise(currency, start) - surprise) * (1 / market.rate(currency).discount(start, end));
    sum = plus(sum, notional * discounting.discount(time, end) * exp(surprise) *
                        black(growth, strike, exposure * exposure * rate_variance, side));
  }
  return sum;
}

}  // namespace lockstep
