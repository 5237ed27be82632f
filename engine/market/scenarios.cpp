// The ranges of the shifts, and the names of a grid's points.
#include "engine/market/scenarios.hpp"

#include <fmt/ranges.h>

#include <set>

#include "engine/market/model_parameters.hpp"
#include "engine/market/roll.hpp"
#include "engine/market/smile_table.hpp"

namespace lockstep {
namespace {

using Moves = Axis::Moves;

constexpr std::array keys = {"spot", "vol", "rate"};

// Below this, a factor on the vols may be meant as a rise.
constexpr double doubtful_vol_scale = 0.3;

using CheckAmount = void (*)(double, const Place&);
using CheckName = void (*)(const std::string&, const MarketData&, const Place&);

void check_spot_move(double x, const Place& place) {
  if (place.finite(x) <= -1 || x > 10)
    place.fail("must be above -1 and at most 10, and is {}; a fall by a fifth is written -20% or -0.2", x);
}

void check_vol_move(double x, const Place& place) {
  if (abs(place.finite(x)) > 1) place.fail("{} is outside -1 to 1; ten vol points are written 10% or 0.1", x);
}

void check_vol_scale(double x, const Place& place) {
  if (place.finite(x) <= 0 || x > 10)
    place.fail("must be above 0 and at most 10, and is {}; it is a factor, so a fall by a fifth is written 0.8", x);
}

void check_dividend_move(double x, const Place& place) {
  if (place.finite(x) < -1 || x > 10)
    place.fail("must be from -1 to 10, and is {}; a cut by a fifth is written -20% or -0.2", x);
}

void check_has_spot(const std::string& name, const MarketData& market, const Place& place) {
  if (market.currencies->find(name)) place.fail("a currency has no spot; move a pair that it is in");
  market.find(name, place);
}

void check_has_vol(const std::string& name, const MarketData& market, const Place& place) {
  const std::optional<u32> currency = market.currencies->find(name);
  if (!currency) market.find(name, place);
  if (currency && !market.currency(*currency).has_random_rate)
    place.fail("this currency's rate has no vol to move; give it a rate_model with one above 0");
}

void check_has_dividends(const std::string& name, const MarketData& market, const Place& place) {
  const std::optional<u32> asset = market.find(name, place);
  if (asset && market.assets[*asset].base) place.fail("a currency pair has no dividends; move its currencies' rates");
}

void check_by_name(const ByAsset& move, CheckAmount check, CheckName check_name, const MarketData& market,
                   const Place& place) {
  if (const auto* all = std::get_if<double>(&move)) return check(*all, place);
  for (const auto& [name, x] : std::get<1>(move)) {
    const Place at = place[name];
    check(x, at);
    check_name(name, market, at);
  }
}

void check_move(Moves moves, const ByAsset& move, const MarketData& market, const Place& place) {
  if (moves == Moves::spot) return check_by_name(move, check_spot_move, check_has_spot, market, place);
  if (moves == Moves::vol) return check_by_name(move, check_vol_move, check_has_vol, market, place);
  check_by_name(
      move, [](double x, const Place& at) { at.rate(x); },
      [](const std::string& name, const MarketData& own, const Place& at) { own.currencies->find(name, at); }, market,
      place);
}

// A flat vol can be given expiries, unless it is fitted or a short rate's.
bool takes_moves_by_expiry(const AssetData& asset, const Clock& clock) {
  return is_fitted_to_quotes(*asset.inputs) || has_local_vol(asset.inputs->model) || has_vol_curve(*asset.inputs) ||
         !SmileTable(*asset.inputs, clock).empty();
}

void check_moves_by_expiry(const Scenario& scenario, const MarketData& market, const Place& place) {
  for (const auto& [name, moves] : scenario.vols_by_expiry) {
    const Place at = name.empty() ? place : place[name];
    for (const Dated& move : moves) check_vol_move(move.value, at[to_string(move.time)]);
    check_pillars(moves, &Place::finite, market.clock, at);
    if (!name.empty()) check_has_vol(name, market, at);
    if (!place.faults().empty()) return;
    const auto check = [&](const AssetData& asset) {
      if (moves_by_expiry(scenario, asset) == &moves && !takes_moves_by_expiry(asset, market.clock))
        at.fail("the vol of {} has no expiries; move it by one number", asset.name);
    };
    if (!name.empty()) check(market.assets[*market.find_asset_or_rate(name, at)]);
    for (u32 asset = 0; name.empty() && asset < market.names->size(); ++asset) check(market.assets[asset]);
  }
}

void check_correlation_move(const CorrelationMove& move, const MarketData& market, const Place& place) {
  if (const auto* all = std::get_if<double>(&move)) return void(place.within(*all, -2, 2));
  std::set<std::pair<u32, u32>> seen;
  for (std::size_t i = 0; const auto& [first, second, amount] : std::get<1>(move)) {
    const Place at = place[i++];
    at[2].within(amount, -2, 2);
    const std::optional<u32> a = market.find_asset_or_rate(first, at[0]);
    const std::optional<u32> b = market.find_asset_or_rate(second, at[1]);
    if (!a || !b) continue;
    if (a == b || !market.correlations.between(*a, *b))
      at.fail("market.correlation has no entry for {} and {} to move", first, second);
    if (!seen.insert(std::minmax(*a, *b)).second) at.fail("this pair is listed twice");
  }
}

void check_rate_moves(const Scenario& scenario, const MarketData& market, const Place& place) {
  if (scenario.rate && !scenario.rates.empty()) place.fail("is given both for all currencies and by currency");
  for (const auto& [name, move] : scenario.rates) {
    const Place at = name.empty() ? place : place[name];
    const std::optional<u32> currency = name.empty() ? 0 : market.currencies->find(name, at);
    if (!name.empty() && currency == 0 && scenario.rates.contains(""))
      at.fail("is the market's own, which is given twice");
    if (const auto* parallel = std::get_if<double>(&move)) {
      at.rate(*parallel);
      continue;
    }
    for (const auto [time, amount] : check_pillars(std::get<1>(move), &Place::rate, market.clock, at)) {
      const auto is_then = [time = time](Curve::Pillar pillar) { return abs(pillar.time - time) <= time_tolerance; };
      if (currency && std::ranges::none_of(market.rate(*currency).pillars(), is_then))
        at.fail("{} is not a pillar of {}.rate", market.clock.describe(time), market.currency(*currency).place);
    }
  }
}

// However the numbers were spelt.
std::string label(Moves moves, const ByAsset& move) {
  const auto number = [&](double x) {
    return moves == Moves::spot && x != 0 ? fmt::format("{:.13g}%", 100 * x) : fmt::format("{:.13g}", x);
  };
  if (const auto* all = std::get_if<double>(&move)) return number(*all);
  std::vector<std::string> parts;
  for (const auto& [name, x] : std::get<1>(move)) parts.push_back(name + ':' + number(x));
  return fmt::format("{{{}}}", fmt::join(parts, ","));
}

std::optional<ByAsset> move_of(const Scenario& scenario, Moves moves) {
  if (moves != Moves::rate) return moves == Moves::spot ? scenario.spot : scenario.vol;
  return scenario.rate;
}

void set_move(Moves moves, const ByAsset& move, Scenario& scenario) {
  if (moves != Moves::rate) {
    (moves == Moves::spot ? scenario.spot : scenario.vol) = move;
  } else if (const auto* all = std::get_if<double>(&move)) {
    scenario.rate = *all;
  } else {
    scenario.rates.insert(std::get<1>(move).begin(), std::get<1>(move).end());
  }
}

std::vector<Scenario> points_of(const Scenario& given, const MarketData& market, const Place& place) {
  std::vector<Scenario> points = {given};
  points.front().grid.clear();
  for (const Axis& axis : given.grid) {
    const Place at = place["grid"][key_of(axis.moves)];
    if (move_of(points.front(), axis.moves) || (axis.moves == Moves::rate && !points.front().rates.empty()))
      at.fail("is given twice in this scenario");
    if (axis.points.empty()) at.fail("needs at least one point");
    if (points.size() * axis.points.size() > limits::scenarios)
      at.fail("a job may have at most {} scenarios", limits::scenarios);
    for (std::size_t i = 0; i < axis.points.size() && !at.faults().full(); ++i)
      check_move(axis.moves, axis.points[i], market, at[i]);
    if (!at.faults().empty()) return {};
    std::vector<Scenario> finer;
    for (const Scenario& coarse : points) {
      for (const ByAsset& move : axis.points) {
        Scenario& point = finer.emplace_back(coarse);
        point.name += fmt::format("{}{}={}{}", &axis == &given.grid.front() ? '[' : ',', key_of(axis.moves),
                                  label(axis.moves, move), &axis == &given.grid.back() ? "]" : "");
        set_move(axis.moves, move, point);
      }
    }
    points = std::move(finer);
  }
  return points;
}

}  // namespace

const char* key_of(Moves moves) { return keys.at(static_cast<std::size_t>(moves)); }

double move_on(const std::optional<ByAsset>& move, const AssetData& asset) {
  if (!move || move->index() == 0) return move && !asset.base && !asset.is_rate() ? std::get<double>(*move) : 0;
  const auto found = std::get<1>(*move).find(asset.name);
  return found != std::get<1>(*move).end() ? found->second : 0;
}

const std::vector<Dated>* moves_by_expiry(const Scenario& scenario, const AssetData& asset) {
  const auto& all = scenario.vols_by_expiry;
  auto found = all.find(asset.name);
  if (found == all.end() && !asset.base && !asset.is_rate()) found = all.find("");
  return found != all.end() ? &found->second : nullptr;
}

std::string doubt_about(const Scenario& scenario, std::span<const u32> assets, const MarketData& market) {
  if (std::string doubt = doubt_about_advance(scenario.advance.value_or(0.0)); !doubt.empty()) return doubt;
  double rate = scenario.rate.value_or(0);
  for (auto [name, move] : scenario.rates)
    each_quote(move, "", [&](const std::string&, double& amount) { rate = abs(amount) > abs(rate) ? amount : rate; });
  if (abs(rate) >= doubtful_rate) return "the move of rate " + percent_doubt(rate);
  for (const u32 asset : assets) {
    for (const Moves moves : {Moves::spot, Moves::vol}) {
      const double move = move_on(moves == Moves::spot ? scenario.spot : scenario.vol, market.assets[asset]);
      if (abs(move) >= 1) return fmt::format("the move of {} {}", key_of(moves), percent_doubt(move));
    }
    if (const double scale = move_on(scenario.vol_scale, market.assets[asset]); scale > 0 && scale < doubtful_vol_scale)
      return fmt::format("vol_scale is a factor, and is {}; a rise by that share is written {}", shown(scale),
                         shown(1 + scale));
  }
  return "";
}

std::vector<Scenario> check_scenarios(const std::vector<Scenario>& given, const MarketData& market,
                                      const Place& place) {
  std::vector<Scenario> all;
  std::set<std::string> names = {"base"};
  for (std::size_t i = 0; i < given.size() && !place.faults().full(); ++i) {
    const Place at = place[i];
    if (given[i].name.empty()) at["name"].fail("is required");
    for (const Moves moves : {Moves::spot, Moves::vol, Moves::rate}) {
      if (const std::optional<ByAsset> move = move_of(given[i], moves))
        check_move(moves, *move, market, at[key_of(moves)]);
    }
    check_rate_moves(given[i], market, at["rate"]);
    check_moves_by_expiry(given[i], market, at["vol"]);
    if (given[i].advance) check_advance(*given[i].advance, market.clock, at["advance"]);
    if (given[i].vol_scale) check_by_name(*given[i].vol_scale, check_vol_scale, check_has_vol, market, at["vol_scale"]);
    if (given[i].dividends)
      check_by_name(*given[i].dividends, check_dividend_move, check_has_dividends, market, at["dividends"]);
    if (given[i].correlation) check_correlation_move(*given[i].correlation, market, at["correlation"]);
    for (Scenario& point : points_of(given[i], market, at)) {
      if (!names.insert(point.name).second)
        at["name"].fail("another row of each trade has the name {}", in_quotes(point.name));
      all.push_back(std::move(point));
    }
    if (all.size() <= limits::scenarios) continue;
    place.fail("a job may have at most {} scenarios", limits::scenarios);
    break;
  }
  return all;
}

}  // namespace lockstep
