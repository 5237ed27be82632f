// The netting sets, from the largest CVA down, and the profiles of the first.
#include "engine/analyses/desk_units.hpp"
#include "engine/analyses/figures.hpp"
#include "engine/page/data.hpp"
#include "engine/write/table_cells.hpp"

namespace lockstep {
namespace {

constexpr std::size_t paged_sets = 1000;
constexpr std::size_t drawn_points = 20'000;  // of all profiles
constexpr std::size_t drawn_sets = 50;
constexpr std::size_t paged_shares = 200;  // of each of those

void add_details(const Exposure& set, Json& data) {
  for (const double quantile : set.quantiles) data["quantiles"].push_back(confidence_text(quantile));
  for (const ExposurePoint& point : set.profile) {
    Json& own = data["profile"].emplace_back(
        Json{{"time", point.time}, {"ee", pair_of(point.ee)}, {"ene", pair_of(point.ene)}});
    for (const Figure& pfe : point.pfe) own["pfe"].push_back(pair_of(pfe));
  }
  for (const char* list : {"greeks", "shares"}) data[list] = Json::array();
  for (const Sensitivity& plain : set.greeks) {
    const Sensitivity greek = in_desk_units(plain);
    data["greeks"].push_back(
        {{"name", label_of(greek)}, {"input", greek.input}, {"value", {greek.value, greek.std_error}}});
  }
  std::vector<const NettedTrade*> trades = pointers_to(set.trades);
  keep_largest(trades, paged_shares, [](const NettedTrade* trade) { return abs(trade->cva.value); });
  for (const NettedTrade* trade : trades)
    data["shares"].push_back(
        {{"id", trade->id}, {"cva", pair_of(trade->cva)}, {"fit", trade->fit ? Json(trade->fit->share) : Json()}});
}

}  // namespace

Json exposure_data(const Results& results) {
  std::vector<const Exposure*> sets;
  Figure cva;
  for (const Exposure& set : results.netting_sets) {
    sets.push_back(&set);
    cva = {cva.value + set.cva.value, cva.std_error + set.cva.std_error};
  }
  const auto has_failed = [](const Exposure* set) { return set->status == Status::error; };
  Json data = {{"count", sets.size()},
               {"failed", std::ranges::count_if(sets, has_failed)},
               {"cva", pair_of(cva)},
               {"list", Json::array()}};
  std::ranges::stable_sort(sets, std::greater(), [](const Exposure* set) { return set->cva.value; });
  sets.resize(std::min(sets.size(), paged_sets));
  std::size_t points = 0;
  for (const Exposure* set : sets) {
    Json& own = data["list"].emplace_back(Json{{"id", set->id}});
    if (has_failed(set)) continue;
    own.update(Json{{"trades", set->trades.size()}, {"paths", set->paths}, {"value", pair_of(set->value)}});
    each_set_figure(*set, [&](const char* name, const Figure& figure) { own[name] = pair_of(figure); });
    points += set->profile.size();
    if (points <= drawn_points && data["list"].size() <= drawn_sets) add_details(*set, own);
  }
  return data;
}

}  // namespace lockstep
