// The European on one asset, on a basket's geometric mean, or on each asset of a best-of; or else the forward.
#include "engine/exercise/stopped_control.hpp"

#include "engine/instruments/controls.hpp"
#include "engine/program/vanilla.hpp"

namespace lockstep {
namespace {

// Past these, the formulas would cost more than the paths.
constexpr double most_jumps = 10;
constexpr std::size_t most_legs = 8;

// A European option on something whose log has independent steps. The functions take the time.
struct Component {
  std::function<Expr(Moment&)> log_return;
  std::function<double(double)> log_forward;  // to the expiry, less the log return
  std::function<double(double)> variance;     // that is still to come
  std::optional<Jumps> jumps;
};

Component component_of(Holding holding, const VanillaFeatures& features) {
  const AssetData& asset = features.market().asset(holding.asset);
  const double expiry = features.dates().back();
  return {[=](Moment& now) { return now.log_return(holding.asset); },
          [=, &asset](double time) { return log(holding.value) + asset.forward_growth(time, expiry); },
          [=, &asset](double time) { return max(asset.diffusion->lognormal_variance()->integral(time, expiry), 0.0); },
          asset.jumps};
}

Component component_of(const GeometricBasket& basket, double expiry) {
  const auto rest = [=, whole = basket.moments({{expiry, 1}})](double time) {
    const GeometricBasket::Moments gone = time > 0 ? basket.moments({{time, 1}}) : GeometricBasket::Moments();
    return GeometricBasket::Moments{whole.mean - gone.mean, max(whole.variance - gone.variance, 0.0)};
  };
  return {[=](Moment& now) { return basket.log_return(now); },
          [=](double time) { return log(basket.level() * rest(time).expected()); },
          [=](double time) { return rest(time).variance; }, std::nullopt};
}

std::vector<double> on_dates(const VanillaFeatures& features, const std::function<double(double)>& function) {
  std::vector<double> values(features.dates().size());
  std::transform(features.dates().begin(), features.dates().end(), values.begin(), function);
  return values;
}

StoppedControl sum_of(const std::vector<Component>& components, const VanillaFeatures& features) {
  const VanillaOption& option = features.option();
  const double expiry = features.dates().back();
  const auto gather = [=](const auto& of_time, const auto& log_return) {
    std::vector<Expr> kept;
    for (const Component& component : components) {
      kept.insert(kept.end(), {log_return(component) + of_time(component.log_forward), of_time(component.variance)});
      if (component.jumps)
        kept.push_back(of_time([&](double time) { return component.jumps->intensity * (expiry - time); }));
    }
    return kept;
  };
  const auto value = [=](const std::vector<Expr>& kept) {
    Expr sum = 0;
    auto next = kept.begin();
    for (const Component& component : components) {
      const Expr forward = exp(*next++);
      const Expr variance = *next++;
      sum += component.jumps
                 ? black_with_jumps(forward, option.strike, variance, sign(option.option), *next++,
                                    component.jumps->intensity * expiry, component.jumps->mean, component.jumps->vol)
                 : black(forward, option.strike, variance, sign(option.option));
    }
    return sum;
  };
  const auto observe = [=, &features](Moment& now) {
    return gather([&](const auto& function) { return now.each(on_dates(features, function)); },
                  [&](const Component& component) { return component.log_return(now); });
  };
  const auto today =
      gather([](const auto& function) { return Expr(function(0)); }, [](const Component&) { return Expr(0); });
  return {observe, value, *value(today).number()};
}

// With the cash dividends put back.
std::optional<StoppedControl> forward(const VanillaFeatures& features, PayoffBuilder& payoff) {
  const TradeMarket& market = features.market();
  const double expiry = features.dates().back();
  const std::vector<Holding> holdings = holdings_with_forwards(market, expiry);
  if (holdings.empty()) return std::nullopt;
  const auto deflator = [&market](Holding holding, double time) {
    return holding.value * exp(-market.asset(holding.asset).forward_growth(0, time));
  };
  const Variable cash = payoff.variable(0);
  double mean = 0;
  for (const Holding& holding : holdings) {
    mean += holding.value;
    put_dividends_back(
        holding.asset, expiry, [&](double date) { return deflator(holding, date); }, cash, market, payoff);
  }
  const auto observe = [=, &features](Moment& now) {
    Expr sum = now[cash];
    for (const Holding& holding : holdings) {
      sum += now.each(on_dates(features, [&](double time) { return deflator(holding, time); })) *
             now.growth(holding.asset);
    }
    return std::vector{sum};
  };
  return StoppedControl{observe, [](const std::vector<Expr>& kept) { return kept[0]; }, mean};
}

}  // namespace

StoppedControl european_control(const VanillaFeatures& features) {
  return sum_of({component_of(holdings_of(features.market())[0], features)}, features);
}

std::optional<StoppedControl> make_stopped_control(const VanillaFeatures& features,
                                                   const std::vector<double>& correlation, PayoffBuilder& payoff) {
  const TradeMarket& market = features.market();
  const double expiry = features.dates().back();
  const std::vector<Holding> holdings = holdings_of(market);
  const bool is_basket = market.underlying().level.kind == Level::Kind::basket;
  const auto is_plain = [&](Holding holding) {
    const AssetData& asset = market.asset(holding.asset);
    const bool jumps_fit = !asset.jumps || (market.single_asset() && asset.jumps->intensity * expiry <= most_jumps);
    // A put is bounded, so that rare paths cannot carry its mean.
    const bool is_tame =
        asset.total_variance(expiry) <= largest_control_variance || features.option().option == Option::put;
    return asset.is_lognormal() && jumps_fit && !asset.pays_cash_by(expiry) && is_tame && holding.value > 0;
  };
  if (!std::all_of(holdings.begin(), holdings.end(), is_plain) || (!is_basket && holdings.size() > most_legs)) {
    return forward(features, payoff);
  }
  if (is_basket) return sum_of({component_of(GeometricBasket(market, correlation), expiry)}, features);
  std::vector<Component> components;
  components.reserve(holdings.size());
  for (const Holding& holding : holdings) components.push_back(component_of(holding, features));
  return sum_of(components, features);
}

}  // namespace lockstep
