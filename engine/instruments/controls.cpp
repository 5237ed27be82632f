// An option on a geometric mean where that is lognormal, and otherwise the forward.
#include "engine/instruments/controls.hpp"

#include "engine/plan/dynamics.hpp"
#include "engine/plan/merge_times.hpp"
#include "models/black.hpp"

namespace lockstep {
namespace {

// An asset, and its part of the level today.
struct Holding {
  u32 asset;
  double value;
};

std::vector<Holding> holdings_of(const TermSheet& sheet) {
  const Level& level = sheet.exposure().level;
  std::vector<Level::Part> parts = level.parts;
  for (u32 asset = 0; level.parts.empty() && asset < sheet.exposure().assets.size(); ++asset) parts.push_back({asset});
  std::vector<Holding> holdings;
  for (const Level::Part& part : parts) {
    holdings.push_back({part.asset, level.scale(part, sheet.asset(part.asset).spot).number().value_or(0)});
  }
  return holdings;
}

bool pays_cash_by(const AssetData& asset, double time) {
  return !asset.dividends.empty() && !is_before(time, asset.dividends.front().time);
}

bool is_lognormal(const TermSheet& sheet, double end) {
  const Level& level = sheet.exposure().level;
  const auto is_plain = [&](const Level::Part& part) {
    const AssetData& asset = sheet.asset(part.asset);
    return std::holds_alternative<Curve>(asset.diffusion) && !asset.jumps && !pays_cash_by(asset, end) &&
           part.weight.value_or(1) > 0;
  };
  return (level.kind == Level::Kind::single || level.kind == Level::Kind::basket) &&
         std::all_of(level.parts.begin(), level.parts.end(), is_plain);
}

// The times, and the pillars of vol before them, which the steps of several assets end at too.
std::vector<double> steps_of(std::vector<double> times, const TermSheet& sheet) {
  for (u32 position = 0; position < sheet.exposure().assets.size(); ++position) {
    merge_before_end(times, std::get<Curve>(sheet.asset(position).diffusion).pillars(), &Curve::Pillar::time);
  }
  return times;
}

// `times` are those of the likeness that are still to come. Its others count at their fixings.
std::optional<ControlVariate> geometric_option(const Likeness& like, const std::vector<double>& times,
                                               const TermSheet& sheet, const std::vector<double>& factor,
                                               PayoffBuilder& payoff) {
  const auto all = static_cast<double>(like.times.size());
  const auto count = static_cast<double>(times.size());
  double strike = like.strike;
  for (std::size_t i = 0; i + times.size() < like.times.size(); ++i) {
    const std::optional<double> seen = sheet.level_seen(like.times[i]);
    if (!seen) return std::nullopt;
    strike -= *seen / all;
  }
  const std::vector<Holding> holdings = holdings_of(sheet);
  double level = 0;
  for (const Holding& holding : holdings) level += holding.value;

  // Each step's move counts in this fixing and in all later ones. Within a step, the loadings are constant.
  double mean = 0;
  double variance = 0;
  double start = 0;
  std::size_t fixed = 0;
  for (const double end : steps_of(times, sheet)) {
    const double share = static_cast<double>(times.size() - fixed) / count / level;
    std::vector<double> loadings(holdings.size());
    for (const auto [position, value] : holdings) {
      const AssetData& asset = sheet.asset(position);
      const double step_variance = max(std::get<Curve>(asset.diffusion).integral(start, end), 0.0);
      mean += share * value * (asset.forward_growth(start, end) - step_variance / 2);
      for (u32 k = 0; k <= position; ++k)
        loadings[k] += share * value * sqrt(step_variance) * factor[position * (position + 1) / 2 + k];
    }
    for (const double loading : loadings) variance += loading * loading;
    if (!is_before(end, times[fixed])) ++fixed;
    start = end;
  }

  const Variable sum = payoff.variable(0);
  payoff.on(times, [&](Moment& now) {
    for (const auto [asset, value] : holdings) now[sum] += value / level / count * now.log_return(asset);
  });
  const double scale = level * (count / all);
  payoff.on({times.back()}, [&](Moment& now) { now[sum] = scale * exp(now[sum]); });
  const double sign = like.sign;
  return ControlVariate{[=](Moment& end) { return max(0, sign * end[sum] + -sign * strike); },
                        black(scale * exp(mean + variance / 2), strike, variance, sign)};
}

// The sum of the holdings over `times`, with the cash dividends that were really paid put back and grown. A dividend
// may be cut short by a low price, so its stated amount would not give an exact mean.
std::optional<ControlVariate> forward(const std::vector<double>& times, const TermSheet& sheet, PayoffBuilder& payoff) {
  std::vector<Holding> holdings = holdings_of(sheet);
  std::erase_if(holdings, [&](Holding holding) {
    const AssetData& asset = sheet.asset(holding.asset);
    return shape_of(asset).quanto || (asset.jumps && pays_cash_by(asset, times.back()));
  });
  if (holdings.empty()) return std::nullopt;
  const Variable sum = payoff.variable(0);
  double mean = 0;
  for (const Holding& holding : holdings) {
    const AssetData& asset = sheet.asset(holding.asset);
    std::vector<double> later(times.size() + 1);  // the growths to each time and to those after it, summed
    for (std::size_t i = times.size(); i-- > 0;) later[i] = later[i + 1] + exp(asset.forward_growth(0, times[i]));
    mean += holding.value * later[0];
    std::vector<double> dates;
    std::vector<double> weights;
    for (const TimedValue& dividend : asset.dividends) {
      const double date = dividend.time;
      const auto next =
          std::partition_point(times.begin(), times.end(), [&](double time) { return is_before(time, date); });
      if (next == times.end()) break;
      dates.push_back(date);
      weights.push_back(holding.value * later[next - times.begin()] / exp(asset.forward_growth(0, date)));
    }
    payoff.on(dates, [&](Moment& now) {
      now[sum] += now.each(weights) * (now.growth_before_dividend(holding.asset) - now.growth(holding.asset));
    });
  }
  payoff.on(times, [&](Moment& now) {
    for (const auto [asset, value] : holdings) now[sum] += value * now.growth(asset);
  });
  return ControlVariate{[=](Moment& end) { return end[sum]; }, mean};
}

}  // namespace

std::optional<ControlVariate> make_control(const TermSheet& sheet, Supplies& supplies, PayoffBuilder& payoff) {
  const std::optional<Likeness>& like = payoff.likeness();
  std::vector<double> times = like ? like->times : std::vector{payoff.last_time()};
  std::erase_if(times, [](double time) { return !is_future(time); });
  if (times.empty()) return std::nullopt;
  // A vanilla's control would be itself, and its price then no simulation at all.
  if (!like || (like->is_exact && sheet.single_asset()) || !is_lognormal(sheet, times.back()))
    return forward(times, sheet, payoff);
  const Series factor = supplies.correlation(sheet.exposure().assets);
  return factor != nullptr ? geometric_option(*like, times, sheet, *factor, payoff) : std::nullopt;
}

}  // namespace lockstep
