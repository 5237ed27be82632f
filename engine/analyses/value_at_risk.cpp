// Order statistics of the losses.
#include "engine/analyses/value_at_risk.hpp"

#include <cmath>
#include <numeric>

namespace lockstep {
namespace {

constexpr std::size_t most_var_notes = 20;

// How many of the scenarios lie beyond the confidence. 20 x (1 - 0.95) must be 1, whatever the rounding.
double tail_size(std::size_t scenarios, double confidence) {
  const double size = static_cast<double>(scenarios) * (1 - confidence);
  return abs(size - std::round(size)) < 1e-10 && size > 0.5 ? std::round(size) : size;
}

}  // namespace

std::vector<VarLevel> var_levels(std::span<const ValueChange> changes, const Book& book) {
  std::vector<std::size_t> worst(changes.size());
  std::iota(worst.begin(), worst.end(), 0);
  std::ranges::stable_sort(worst, {}, [&](std::size_t k) { return changes[k].figure.value; });
  std::vector<VarLevel> levels;
  for (const double confidence : book.spec->var->confidence) {
    const double size = tail_size(changes.size(), confidence);
    const auto count = static_cast<std::size_t>(std::ceil(size));
    ValueChange mean;
    for (std::size_t rank = 0; rank < count; ++rank) {
      const double weight = min(size - static_cast<double>(rank), 1.0) / size;
      mean.figure.value += weight * changes[worst[rank]].figure.value;
      mean.noise.add(weight, changes[worst[rank]].noise);
    }
    const auto loss = [](const ValueChange& change) {
      return Figure{0 - change.figure.value, change.of_sum().std_error};
    };
    levels.push_back({confidence, loss(changes[worst[count - 1]]), loss(mean), book.scenarios[worst[count - 1]].name});
  }
  return levels;
}

ValueAtRisk start_var(const Book& book) {
  ValueAtRisk var;
  for (const double confidence : book.spec->var->confidence) {
    if (tail_size(book.scenarios.size(), confidence) >= 1) continue;
    var.warnings.push_back(
        fmt::format("{} scenarios are too few for a confidence of {}%, whose VaR and ES are just the worst loss",
                    book.scenarios.size(), shown(100 * confidence)));
  }
  return var;
}

void note_in_var(const Row& row, const Row* base, ValueAtRisk& var) {
  if (!row.faults.empty() && var.faults.size() < most_var_notes) var.faults.push_back(row.faults.front());
  for (std::size_t i = 0; base != nullptr && i < row.warnings.size() && var.warnings.size() < most_var_notes; ++i) {
    const std::string& warning = row.warnings[i];
    const auto is_same = [&](const std::string& other) { return other.ends_with(warning); };
    if (std::ranges::none_of(base->warnings, is_same) && std::ranges::none_of(var.warnings, is_same))
      var.warnings.push_back(fmt::format("{} in {}, and perhaps others: {}", row.id, row.scenario, warning));
  }
}

}  // namespace lockstep
