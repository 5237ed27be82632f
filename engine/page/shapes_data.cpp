// The axes of the scenarios' grids and of the surfaces.
#include "engine/market/scenarios.hpp"
#include "engine/page/data.hpp"

namespace lockstep {
namespace {

constexpr std::size_t listed_assets = 8;

Json move_data(const ByAsset& move) {
  if (const double* all = std::get_if<double>(&move)) return *all;
  Json list = Json::array();
  for (const auto& [name, amount] : std::get<1>(move)) {
    if (list.size() < listed_assets) list.push_back({name, amount});
  }
  return {{"count", std::get<1>(move).size()}, {"list", std::move(list)}};
}

// By name, or by that and a time.
template <class Moves>
ByAsset labelled(const Moves& by_name) {
  std::map<std::string, double> moves;
  for (const auto& [name, given] : by_name) {
    const TermStructure move = given;
    if (const auto* parallel = std::get_if<double>(&move)) {
      moves[name] = *parallel;
      continue;
    }
    for (const Dated& pillar : std::get<1>(move))
      moves[(name.empty() ? "" : name + ' ') + shown_time(pillar.time)] = pillar.value;
  }
  return moves;
}

ByAsset labelled_pairs(const CorrelationMove& move) {
  if (const double* all = std::get_if<double>(&move)) return *all;
  std::map<std::string, double> moves;
  for (const auto& [first, second, amount] : std::get<1>(move)) moves[fmt::format("{}/{}", first, second)] = amount;
  return moves;
}

Json moves_data(const Scenario& scenario) {
  Json moves = Json::object();
  if (scenario.advance) moves["advance"] = shown_time(*scenario.advance);
  if (scenario.spot) moves["spot"] = move_data(*scenario.spot);
  if (scenario.sticky == Sticky::moneyness) moves["sticky"] = "moneyness";
  if (scenario.vol_scale) moves["vol scale"] = move_data(*scenario.vol_scale);
  if (scenario.vol) moves["vol"] = move_data(*scenario.vol);
  if (!scenario.vols_by_expiry.empty()) moves["vol by expiry"] = move_data(labelled(scenario.vols_by_expiry));
  if (scenario.rate) moves["rate"] = *scenario.rate;
  if (!scenario.rates.empty()) moves["rate"] = move_data(labelled(scenario.rates));
  if (scenario.correlation) moves["correlation"] = move_data(labelled_pairs(*scenario.correlation));
  if (scenario.dividends) moves["dividends"] = move_data(*scenario.dividends);
  return moves;
}

}  // namespace

Json scenarios_data(const Book& book) {
  Json list = Json::array();
  for (const Scenario& scenario : book.spec->scenarios) {
    Json item = {{"name", scenario.name}, {"moves", moves_data(scenario)}, {"axes", Json::array()}};
    for (const Axis& axis : scenario.grid) {
      Json points = Json::array();
      for (const ByAsset& point : axis.points) points.push_back(move_data(point));
      item["axes"].push_back({{"moves", key_of(axis.moves)}, {"points", std::move(points)}});
    }
    list.push_back(std::move(item));
  }
  return list;
}

Json surfaces_data(const Book& book) {
  Json list = Json::array();
  for (const auto& [name, asset] : book.spec->market.assets) {
    const auto* model = std::get_if<LocalVol>(&asset.model);
    if (model == nullptr || asset.quotes || !book.asks_for(Greek::inputs)) continue;
    Json expiries = Json::array();
    for (const Time& expiry : model->surface.expiries) expiries.push_back(to_string(expiry));
    list.push_back({{"asset", name}, {"expiries", std::move(expiries)}, {"strikes", model->surface.strikes}});
  }
  return list;
}

}  // namespace lockstep
