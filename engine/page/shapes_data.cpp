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

// By currency, or by that and a pillar.
ByAsset rate_moves_of(const Scenario& scenario) {
  std::map<std::string, double> moves;
  for (const auto& [name, move] : scenario.rates) {
    if (const auto* parallel = std::get_if<double>(&move)) {
      moves[name] = *parallel;
      continue;
    }
    for (const Dated& pillar : std::get<1>(move))
      moves[(name.empty() ? "" : name + ' ') + shown_time(pillar.time)] = pillar.value;
  }
  return moves;
}

}  // namespace

Json scenarios_data(const Book& book) {
  Json list = Json::array();
  for (const Scenario& scenario : book.spec->scenarios) {
    Json item = {{"name", scenario.name}, {"moves", Json::object()}, {"axes", Json::array()}};
    if (scenario.spot) item["moves"]["spot"] = move_data(*scenario.spot);
    if (scenario.vol) item["moves"]["vol"] = move_data(*scenario.vol);
    if (scenario.rate) item["moves"]["rate"] = *scenario.rate;
    if (!scenario.rates.empty()) item["moves"]["rate"] = move_data(rate_moves_of(scenario));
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
    if (model == nullptr || asset.quotes || !book.wants(Greek::inputs)) continue;
    Json expiries = Json::array();
    for (const Time& expiry : model->surface.expiries) expiries.push_back(to_string(expiry));
    list.push_back({{"asset", name}, {"expiries", std::move(expiries)}, {"strikes", model->surface.strikes}});
  }
  return list;
}

}  // namespace lockstep
