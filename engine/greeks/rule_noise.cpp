// The replicas' seeds, and the error across them.
#include "engine/greeks/rule_noise.hpp"

#include "engine/exercise/exercised_trade.hpp"

namespace lockstep {

bool has_noise(const Rule& rule) {
  return rule.regression() != nullptr && !rule.exercises_today && exercises_early(rule);
}

// The first keeps the trade's seed, and so its rule.
void make_replica(u32 replica, BookedTrade& trade) {
  trade.replica = replica;
  trade.sampling.seed += replica * 0x9e3779b97f4a7c15;
  trade.sampling.samples = std::max<u64>(divide_up(trade.sampling.samples, rule_replicas), 2);
}

void merge_replicas(std::span<const Row> replicas, Row& row) {
  std::map<std::pair<Greek, std::string>, std::vector<Figure>> found;
  for (const Row& replica : replicas) {
    for (const Sensitivity& greek : replica.greeks)
      found[{greek.greek, greek.input}].push_back({greek.value, greek.std_error});
    for (const std::string& warning : replica.warnings) {
      if (std::ranges::find(row.warnings, warning) == row.warnings.end()) row.warnings.push_back(warning);
    }
  }
  const auto count = static_cast<double>(replicas.size());
  for (const Sensitivity& greek : replicas.front().greeks) {
    const std::vector<Figure>& figures = found[{greek.greek, greek.input}];
    if (figures.size() != replicas.size()) continue;
    double mean = 0;
    for (const Figure& figure : figures) mean += figure.value / count;
    double between = 0;
    double within = 0;
    for (const auto [value, error] : figures) {
      between += (value - mean) * (value - mean) / (count - 1);
      within += error * error / count;
    }
    // The spread of so few is itself noisy, and that of the paths alone is known better.
    row.greeks.push_back({greek.greek, greek.input, mean, sqrt(max(between, within) / count)});
  }
}

}  // namespace lockstep
