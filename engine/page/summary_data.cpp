// What a head of desk reads first: the totals by tag, the P&L, the VaR, and the risk by asset and expiry.
#include "engine/analyses/desk_units.hpp"
#include "engine/analyses/figures.hpp"
#include "engine/greeks/vol_ladder.hpp"
#include "engine/page/data.hpp"
#include "engine/write/words.hpp"

namespace lockstep {
namespace {

constexpr std::size_t listed_tag_values = 1000;
constexpr std::size_t listed_risk_assets = 1000;

// Expiries are gathered at these, in years. Each is shared between the two around it, by its nearness to them.
constexpr std::array<std::pair<const char*, double>, 9> buckets = {{{"1W", 7.0 / 365},
                                                                    {"1M", 1.0 / 12},
                                                                    {"3M", 0.25},
                                                                    {"6M", 0.5},
                                                                    {"1Y", 1},
                                                                    {"2Y", 2},
                                                                    {"3Y", 3},
                                                                    {"5Y", 5},
                                                                    {"10Y", 10}}};

void add_to(Json& sum, const Sensitivity& greek, double share = 1) {
  if (sum.is_null()) sum = {0.0, 0.0};
  sum = {sum[0].get<double>() + share * greek.value, sum[1].get<double>() + share * greek.std_error};
}

Json group_data(const Total& total) {
  Json data = {{"tag", total.tag},
               {"name", total.tag_value},
               {"trades", total.trades},
               {"failed", total.failed},
               {"lacking_greeks", total.lacking_greeks},
               {"lacking_pnl", total.lacking_pnl},
               {"value", pair_of(total.value)},
               {"levels", Json::array()}};
  if (total.pnl) {
    each_pnl_figure(*total.pnl, [&](const char* name, const Figure& figure) { data[name] = pair_of(figure); });
    data["pnl.paid"] = total.pnl->paid;
  }
  for (const VarLevel& level : total.var) {
    data["levels"].push_back({{"confidence", confidence_text(level)},
                              {"var", pair_of(level.var)},
                              {"es", pair_of(level.es)},
                              {"scenario", level.scenario}});
  }
  for (const Sensitivity& greek : total.greeks) add_to(data[std::string(to_string(greek.greek))], in_desk_units(greek));
  return data;
}

Json groups_data(const Results& results) {
  std::vector<const Total*> groups;
  each_group(results.totals, [&](std::span<const Total> group) { groups.push_back(&group.front()); });
  const std::size_t count = groups.size() - 1;
  std::stable_sort(groups.begin() + 1, groups.end(),
                   [](const Total* a, const Total* b) { return a->trades > b->trades; });
  groups.resize(std::min(groups.size(), 1 + listed_tag_values));
  std::ranges::sort(groups);
  Json list = Json::array();
  for (const Total* total : std::span(groups).subspan(1)) list.push_back(group_data(*total));
  return {{"count", count}, {"list", std::move(list)}};
}

void add_to_buckets(double time, const Sensitivity& vega, Json& line) {
  const auto* next = std::ranges::lower_bound(buckets.begin() + 1, buckets.end() - 1, time, {},
                                              [](auto bucket) { return bucket.second; });
  double share = std::clamp((time - next[-1].second) / (next->second - next[-1].second), 0.0, 1.0);
  if (abs(share - std::round(share)) < 0.03) share = std::round(share);  // a tenor is a few days off its bucket
  if (share < 1) add_to(line[next[-1].first], vega, 1 - share);
  if (share > 0) add_to(line[next->first], vega, share);
}

// The assets with the most delta and vega, and the currencies.
Json risk_data(const PricedBook& priced) {
  const MarketData& market = priced.book.market;
  std::map<std::string, std::pair<std::string, std::optional<double>>>
      expiries;  // the asset and the time of each input
  for (u32 i = 0; i < market.short_rate(market.currencies->size()) && priced.book.asks_for(Greek::vega_by_expiry);
       ++i) {
    if (!market.assets.contains(i) || market.assets[i].awaits_fit()) continue;
    const std::string& name = market.assets[i].name;
    const VolLadder ladder(market.assets[i], market.clock);
    for (const auto& [expiry, time] : ladder.rungs())
      expiries[expiry.empty() ? name : fmt::format("{},{}", name, expiry)] = {
          name, expiry.empty() ? std::nullopt : std::optional(time)};
  }
  std::map<std::string, Json> lines;
  for (const Sensitivity& plain : priced.results.totals.front().greeks) {
    const Sensitivity greek = in_desk_units(plain);
    if (const auto found = expiries.find(greek.input);
        greek.greek == Greek::vega_by_expiry && found != expiries.end()) {
      const auto& [asset, time] = found->second;
      time ? add_to_buckets(*time, greek, lines[asset]["buckets"]) : add_to(lines[asset]["buckets"]["flat"], greek);
      if (!priced.book.asks_for(Greek::vega)) add_to(lines[asset]["vega"], greek);
    } else if (greek.greek == Greek::delta || greek.greek == Greek::gamma || greek.greek == Greek::vega ||
               greek.greek == Greek::rho) {
      add_to(lines[greek.input][std::string(to_string(greek.greek))], greek);
    }
  }
  std::vector<Json> list;
  for (auto& [name, line] : lines) list.emplace_back(std::move(line))["name"] = name;
  const auto size = [](const Json& line) {
    const auto part = [&](const char* name) { return line.contains(name) ? abs(line[name][0].get<double>()) : 0; };
    return part("delta") / 100 + part("vega") + 10 * part("rho");
  };
  std::ranges::stable_sort(list, std::greater(), size);
  list.resize(std::min(list.size(), listed_risk_assets));
  Json names = Json::array();
  for (const auto& [name, time] : buckets) names.push_back(name);
  names.push_back("flat");
  return {{"count", lines.size()}, {"list", std::move(list)}, {"buckets", std::move(names)}};
}

}  // namespace

Json summary_data(const PricedBook& priced) {
  const Results& results = priced.results;
  Json data = {
      {"book", group_data(results.totals.front())}, {"groups", groups_data(results)}, {"risk", risk_data(priced)}};
  if (priced.book.later) data["advance"] = priced.book.later->advance;
  if (results.var)
    data["var"] = {{"message", results.var->faults.empty() ? "" : var_message(*results.var)},
                   {"warnings", results.var->warnings}};
  return data;
}

}  // namespace lockstep
