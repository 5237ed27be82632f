// The ranges of the shifts, and the names of a grid's points.
#include "engine/market/scenarios.hpp"

#include <fmt/ranges.h>

#include <set>

#include "engine/market/model_parameters.hpp"

namespace lockstep {
namespace {

using Moves = Axis::Moves;

constexpr std::array keys = {"spot", "vol", "rate"};

void check_move(Moves moves, const ByAsset& move, const MarketData& market, const Place& place) {
  const auto check = [&](double x, const Place& at) {
    if (moves == Moves::rate) at.rate(x);
    if (moves == Moves::vol && abs(at.finite(x)) > 1)
      at.fail("{} is outside -1 to 1; ten vol points are written 10% or 0.1", x);
    if (moves == Moves::spot && (at.finite(x) <= -1 || x > 10)) {
      at.fail("must be above -1 and at most 10, and is {}; a fall by a fifth is written -20% or -0.2", x);
    }
  };
  if (const auto* all = std::get_if<double>(&move)) return check(*all, place);
  for (const auto& [name, x] : std::get<1>(move)) {
    const Place at = place[name];
    check(x, at);
    if (moves == Moves::rate) {
      market.currencies->find(name, at);
    } else if (const std::optional<u32> currency = market.currencies->find(name); !currency) {
      market.find(name, at);
    } else if (moves == Moves::spot) {
      at.fail("a currency has no spot; move a pair that it is in");
    } else if (!market.currency(*currency).has_random_rate) {
      at.fail("this currency's rate has no vol to move; give it a rate_model with one above 0");
    }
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
  std::vector<Scenario> points = {{given.name, given.spot, given.vol, given.rate, {}, given.rates}};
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

std::string doubt_about(const Scenario& scenario, std::span<const u32> assets, const MarketData& market) {
  double rate = scenario.rate.value_or(0);
  for (auto [name, move] : scenario.rates)
    each_quote(move, "", [&](const std::string&, double& amount) { rate = abs(amount) > abs(rate) ? amount : rate; });
  if (abs(rate) >= doubtful_rate) return "the move of rate " + percent_doubt(rate);
  for (const u32 asset : assets) {
    for (const Moves moves : {Moves::spot, Moves::vol}) {
      const double move = move_on(moves == Moves::spot ? scenario.spot : scenario.vol, market.assets[asset]);
      if (abs(move) >= 1) return fmt::format("the move of {} {}", key_of(moves), percent_doubt(move));
    }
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
