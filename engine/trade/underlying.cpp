// Checks a trade's underlying and its initial levels.
#include "engine/trade/underlying.hpp"

#include <algorithm>
#include "engine/market/roll.hpp"

#include "engine/base/positions.hpp"
#include "engine/market/short_rate.hpp"
#include "engine/trade/pay_currency.hpp"

namespace lockstep {
namespace {

using Kind = Level::Kind;

// These give parts whose assets are still positions in the market.

Level check_form(const std::string& name, const MarketData& market, const Place& place) {
  const std::optional<u32> asset = market.find(name, place);
  return asset ? Level{Kind::single, {{{*asset}}}, {}} : Level();
}

Level check_form(const Basket& basket, const MarketData& market, const Place& place) {
  Level level = {Kind::basket, {}, {}};
  if (basket.weights.empty()) place["basket"].fail("needs at least one asset");
  for (const auto& [name, weight] : basket.weights) {
    const Place at = place["basket"][name];
    if (const std::optional<u32> asset = market.find(name, at)) level.parts.push_back({{*asset}, at.finite(weight)});
    if (place.faults().full()) break;
  }
  return level;
}

// UnderlyingChecks has this form, since it gives a currency too.
Level check_form(const CurrencyPair& /*pair*/, const MarketData& /*market*/, const Place& /*place*/) { return {}; }

template <class Rainbow>
Level check_form(const Rainbow& rainbow, const MarketData& market, const Place& place) {
  constexpr bool best = std::is_same_v<Rainbow, BestOf>;
  const Place list = place[best ? "best_of" : "worst_of"];
  Level level = {best ? Kind::best_of : Kind::worst_of, {}, {}};
  if (rainbow.assets.empty()) list.fail("needs at least one asset");
  for (const u32 asset : market.find_all(rainbow.assets, list)) level.parts.push_back({{asset}});
  std::sort(level.parts.begin(), level.parts.end(), [](const auto& a, const auto& b) { return a.asset < b.asset; });
  return level;
}

std::vector<double> check_initials(const std::map<std::string, double>& by_name, const std::vector<u32>& assets,
                                   const MarketData& market, const Place& place) {
  const bool has_assets = place.faults().empty();
  for (const auto& [name, level] : by_name) {
    place[name].positive(level);
    const std::optional<u32> asset = market.find(name, place[name]);
    if (has_assets && asset && !std::binary_search(assets.begin(), assets.end(), *asset)) {
      place[name].fail("is not one of the trade's assets");
    }
    if (place.faults().full()) break;
  }
  std::vector<double> initials;
  for (const u32 asset : assets) {
    const auto found = by_name.find(market.assets[asset].name);
    if (found == by_name.end()) place.fail("has no level for {}", market.assets[asset].name);
    initials.push_back(found != by_name.end() ? found->second : unset);
  }
  return initials;
}

std::vector<FxFactor> factors_of(u32 from, u32 to, const TradeUnderlying& underlying, const MarketData& market) {
  std::vector<FxFactor> factors;
  for (const FxLeg leg : market.currencies->route(from, to).value_or(std::vector<FxLeg>()))
    factors.push_back({underlying.position(leg.pair), leg.is_inverse});
  return factors;
}

// Until `finish`, assets are positions in the market.
class UnderlyingChecks {
 public:
  UnderlyingChecks(const Trade& trade, const Observed& observed, const MarketData& market, const Place& place)
      : trade_(trade), observed_(observed), market_(market), place_(place), named_(observed.assets) {}

  TradeUnderlying run() && {
    check_level();
    sort_distinct(named_);
    for (const u32 asset : named_) priced_.push_back(market_.assets[asset].currency);
    found_.measure.currency = check_pay_currency(trade_, observed_, priced_, market_, place_);
    found_.has_foreign_price = std::ranges::count(priced_, found_.measure.currency) != std::ssize(priced_);
    if (std::optional<TermStructure> spread = trade_.funding_spread) {
      roll_rates(*spread, market_.clock);
      found_.measure.funding_spread = check_rates(*spread, market_.clock, place_["funding_spread"]);
    }
    add_assets();
    found_.paths = found_.assets;
    found_.measure.observed = static_cast<u32>(found_.assets.size());
    if (!observed_.is_linear) complete_measure(leg_currencies_, market_, place_, found_.paths, found_.measure);
    if (found_.paths.size() > limits::trade_assets)
      place_["underlying"].fail("a trade may have at most {} assets", limits::trade_assets);
    finish();
    return std::move(found_);
  }

 private:
  void check_level() {
    const Place place = place_["underlying"];
    Level& level = found_.level;
    if (trade_.underlying && !observed_.legs.empty()) {
      place.fail("has no use, since this trade reads only rates");
    } else if (const auto* pair = trade_.underlying ? std::get_if<CurrencyPair>(&*trade_.underlying) : nullptr) {
      return check_fx(*pair, place["fx"]);
    } else if (trade_.underlying) {
      level = std::visit([&](const auto& form) { return check_form(form, market_, place); }, *trade_.underlying);
    } else if (market_.names->size() == 1 && observed_.underlying) {
      level.parts = {{{0}}};
    } else if (observed_.underlying && !market_.may_have_unread_assets) {
      place.fail("{}", market_.names->empty() ? "market.assets has none for this trade to read"
                                              : "is required where the market has several assets");
    }
    if (level.parts.size() == 1 && level.parts[0].weight.value_or(1) > 0) level.kind = Kind::single;
    for (const Level::Part& part : level.parts) named_.push_back(part.asset);
  }

  void check_fx(const CurrencyPair& pair, const Place& place) {
    const std::optional<u32> base = market_.currencies->find(pair.base, place[0]);
    const std::optional<u32> quote = market_.currencies->find(pair.quote, place[1]);
    if (pair.base == pair.quote) place.fail("needs two different currencies");
    if (!base || !quote || base == quote || !add_route(*base, *quote, place)) return;
    fx_ = {*base, *quote};
    priced_.push_back(*quote);
  }

  bool add_route(u32 from, u32 to, const Place& place) {
    const std::optional<std::vector<FxLeg>> route = market_.currencies->route(from, to);
    if (!route) place.fail("{}", market_.currencies->no_route(from, to));
    for (const FxLeg leg : route.value_or(std::vector<FxLeg>())) found_.assets.push_back(leg.pair);
    return route.has_value();
  }

  bool is_composite() const { return trade_.conversion == Conversion::composite; }

  void add_assets() {
    const u32 currency = found_.measure.currency;
    found_.assets.insert(found_.assets.end(), named_.begin(), named_.end());
    for (const auto& [from, to] : observed_.fx) add_route(from, to, place_["events"]);
    for (std::size_t i = 0; i < observed_.legs.size(); ++i) {
      leg_currencies_.push_back(observed_.legs[i].value_or(currency));
      add_route(leg_currencies_.back(), currency, place_["legs"][i]["currency"]);
    }
    for (std::size_t i = 0; i < priced_.size() && is_composite(); ++i)
      add_route(priced_[i], currency, place_["conversion"]);
    for (const u32 asset : named_) {
      if (is_composite() && market_.assets[asset].inputs->quanto)
        place_["conversion"].fail("{} has the key quanto, and so no currency to convert from",
                                  market_.assets[asset].name);
    }
    sort_distinct(found_.assets);
  }

  std::vector<FxFactor> conversion_of(u32 currency) const {
    return is_composite() ? factors_of(currency, found_.measure.currency, found_, market_) : std::vector<FxFactor>();
  }

  void finish() {
    Level& level = found_.level;
    if (is_composite()) level.conversions.resize(found_.assets.size());
    for (std::size_t i = 0; i < named_.size() && is_composite(); ++i)
      level.conversions[found_.position(named_[i])] = conversion_of(market_.assets[named_[i]].currency);
    for (Level::Part& part : level.parts) static_cast<Price&>(part) = level.price(found_.position(part.asset));
    if (fx_) {
      Price price = *found_.fx(fx_->first, fx_->second, market_);
      std::ranges::copy(conversion_of(fx_->second), std::back_inserter(price.rates));
      level.parts = {{std::move(price)}};
    }
    if (!trade_.initial) return;
    const Place place = place_["initial"];
    if (!observed_.legs.empty()) place.fail("has no use, since this trade reads only rates");
    if (fx_ && trade_.initial->index() != 0) place.fail("must be one number, since the underlying is an FX rate");
    if (trade_.initial->index() == 0) {
      level.initials.assign(found_.assets.size(), place.positive(std::get<double>(*trade_.initial)));
      return;
    }
    const std::vector<double> given = check_initials(std::get<1>(*trade_.initial), named_, market_, place);
    level.initials.assign(found_.assets.size(), 1);
    for (std::size_t i = 0; i < named_.size(); ++i) level.initials[found_.position(named_[i])] = given[i];
  }

  const Trade& trade_;
  const Observed& observed_;
  const MarketData& market_;
  const Place& place_;
  std::vector<u32> named_;   // assets whose own prices it reads
  std::vector<u32> priced_;  // the currencies of those, and of an FX underlying
  std::vector<u32> leg_currencies_;
  std::optional<std::pair<u32, u32>> fx_;
  TradeUnderlying found_;
};

}  // namespace

u32 TradeUnderlying::position(u32 asset) const {
  return static_cast<u32>(std::ranges::lower_bound(assets, asset) - assets.begin());
}

std::optional<Price> TradeUnderlying::fx(u32 from, u32 to, const MarketData& market) const {
  const std::vector<FxFactor> factors = factors_of(from, to, *this, market);
  if (factors.empty()) return std::nullopt;
  return Price{factors.front().asset, factors.front().is_inverse, {factors.begin() + 1, factors.end()}};
}

std::optional<ShortRate> TradeUnderlying::short_rate(u32 currency, const MarketData& market) const {
  const u32 found = position_among(paths, market.short_rate(currency));
  if (found == paths.size()) return std::nullopt;
  return ShortRate{found, rate_model_of(market.assets[paths[found]]).reversion()};
}

TradeUnderlying check_underlying(const Trade& trade, const Observed& observed, const MarketData& market,
                                 const Place& place) {
  return UnderlyingChecks(trade, observed, market, place).run();
}

}  // namespace lockstep
