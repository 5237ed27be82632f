// What the page says of the whole book: its totals, its faults and warnings, and how it was sampled.
#include <array>
#include <unordered_map>

#include "engine/document/value.hpp"
#include "engine/page/data.hpp"

namespace lockstep {
namespace {

constexpr std::size_t listed_notices = 500;  // of each kind
constexpr std::size_t named_rows = 3;        // of those with the same notice
constexpr std::size_t listed_samplings = 100;

// Rows with the same text are listed together.
class Notices {
 public:
  void add(const std::string& text, const Row& row) { add(text, row.id, row.scenario); }

  void add(const std::string& text, const std::string& id, const std::string& scenario = "base") {
    ++count_;
    auto found = positions_.find(text);
    if (found == positions_.end()) {
      if (list_.size() == listed_notices) return;
      found = positions_.emplace(text, list_.size()).first;
      list_.push_back({{"text", text}, {"count", 0}});
    }
    Json& notice = list_[found->second];
    notice["count"] = notice["count"].get<std::size_t>() + 1;
    if (notice["rows"].size() < named_rows) notice["rows"].push_back({id, scenario});
  }

  Json data() const { return {{"count", count_}, {"list", list_}}; }

 private:
  std::size_t count_ = 0;
  Json list_ = Json::array();
  std::unordered_map<std::string, std::size_t> positions_;
};

}  // namespace

Json greeks_data(std::span<const Sensitivity> greeks) {
  Json list = Json::array();
  for (const Sensitivity& greek : greeks.first(std::min(greeks.size(), listed_greeks)))
    list.push_back({to_string(greek.greek), greek.input, greek.value, greek.std_error});
  return {{"count", greeks.size()}, {"list", std::move(list)}};
}

Json totals_data(const PricedBook& priced) {
  Json data = {{"trades", priced.book.trades.size()},
               {"greeks", greeks_data(priced.results.totals.front().greeks)},
               {"scenarios", Json::array()}};
  for (const Status status : {Status::ok, Status::expired, Status::error}) {
    data[std::string(to_string(status))] = std::ranges::count_if(
        priced.book.trades, [&](const BookedTrade& trade) { return priced.base(trade.position).status == status; });
  }
  data["currency"] = priced.results.reporting_currency;
  const std::vector<Total>& all = priced.results.totals;
  data["price"] = {all.front().value.value, all.front().value.std_error};
  for (const Total& total : std::span(all).subspan(1, priced.book.scenarios.size())) {
    data["scenarios"].push_back(
        {total.value.value, total.value.std_error, total.change->value, total.change->std_error, total.failed});
  }
  return data;
}

Json notices_data(const PricedBook& priced) {
  Notices faults;
  Notices warnings;
  for (const Exposure& set : priced.results.netting_sets) {
    for (const Fault& fault : set.faults) faults.add(to_string(fault), set.id);
    for (const std::string& warning : set.warnings) warnings.add(warning, set.id);
  }
  // Base rows take the room first, and a scenario adds only what its base row lacks.
  for (const bool of_base : {true, false}) {
    for (const BookedTrade& trade : priced.book.trades) {
      const std::span<const Row> rows = priced.rows(trade.position);
      const Row& base = rows.front();
      for (const Row& row : of_base ? rows.first(1) : rows.subspan(1)) {
        if (!of_base && base.status == Status::error) break;
        for (const Fault& fault : row.faults) faults.add(of_base ? to_string(fault) : fault.cause, row);
        for (const std::string& warning : row.warnings) {
          if (of_base || std::ranges::count(base.warnings, warning) == 0) warnings.add(warning, row);
        }
      }
    }
  }
  return {{"faults", faults.data()}, {"warnings", warnings.data()}};
}

Json sampling_data(const Sampling& sampling) {
  // A seed has more digits than a script's numbers.
  return {{"generator", keywords<Generator>.at(static_cast<std::size_t>(sampling.generator))},
          {"seed", std::to_string(sampling.seed)},
          {"paths", sampling.paths()},
          {"replicates", sampling.replicates},
          {"antithetic", sampling.sample_paths == 2},
          {"control_variate", sampling.control_variate},
          {"single", sampling.is_single},
          {"tolerance", sampling.tolerance},
          {"steps_per_year", sampling.steps_per_year}};
}

Json samplings_data(const Book& book) {
  Json list = Json::array();
  std::unordered_map<std::string, std::size_t> positions;
  for (const BookedTrade& trade : book.trades) {
    if (!trade.faults.empty() || trade.payoff.status != Payoff::Status::simulated) continue;
    Json sampling = sampling_data(trade.sampling);
    const std::size_t position = positions.try_emplace(compact(sampling), positions.size()).first->second;
    if (position >= listed_samplings) continue;
    if (position == list.size()) list.push_back(std::move(sampling));
    list[position]["trades"] = list[position].value("trades", 0) + 1;
  }
  return {{"count", positions.size()}, {"list", std::move(list)}};
}

}  // namespace lockstep
