// Groups trades by their events, and then by their paths.
#include "engine/plan/grouping.hpp"

#include <algorithm>
#include <numeric>

#include "engine/base/sha256.hpp"
#include "engine/plan/batch.hpp"
#include "engine/plan/cost.hpp"
#include "engine/trade/time_grid.hpp"

namespace lockstep {
namespace {

// A GPU thread keeps a batch's states in registers, and a kernel holds the code of all its events.
constexpr std::size_t most_families = 8;
constexpr std::size_t most_states = 24;
constexpr std::size_t most_instructions = 1000;
constexpr std::size_t most_column_values = std::size_t{1} << 22;
constexpr std::size_t most_siblings = 2048;  // bounds the memory for tallies

RunOptions options_of(std::size_t index, std::span<const RunOptions> options) {
  return options.empty() ? RunOptions() : options[index];
}

Key draws_key(const Book& book, std::size_t index, const RunOptions& options, std::span<const Position> starts) {
  const BookedTrade& trade = book.trades[index];
  Key key;
  if (!starts.empty()) key.add(starts[index]);
  // Each has a rule, a tilt or a sweep of its own.
  key.add(trade.payoff.right || trade.tails.is_tilted || options.sweep_unit > 0 ? index + 1 : 0);
  key.add(trade.kept.grid_market, options.elapsed);
  const Sampling& sampling = trade.sampling;
  key.add(sampling.samples, sampling.replicates, sampling.sample_paths, sampling.seed, sampling.tolerance,
          sampling.generator, sampling.is_single, trade.payoff.draws);
  key.add_all(trade.payoff.assets);
  key.add(trade.measure.currency);
  if (const std::optional<Curve>& spread = trade.measure.funding_spread) {
    key.add(spread->today(), spread->pillars().size());
    for (const auto [time, average] : spread->pillars()) key.add(time, average);
  }
  return key;
}

std::vector<Siblings> find_siblings(const Book& book, std::span<const std::size_t> trades,
                                    std::span<const RunOptions> options, std::span<const Position> starts) {
  std::vector<Siblings> families;
  std::unordered_map<std::string, std::size_t> positions;
  for (const std::size_t i : trades) {
    const BookedTrade& trade = book.trades[i];
    if (!trade.faults.empty() || trade.payoff.status != Payoff::Status::simulated) continue;
    Key key = draws_key(book, i, options_of(i, options), starts);
    key.add(trade.sampling.steps_per_year, trade.payoff.states);
    if (const KeptSteps& kept = trade.kept.steps; kept.knots != nullptr) key.add(kept.knots, kept.steps, kept.passed);
    for (const Event& event : trade.payoff.events) {
      key.add(event.code, event.constants, event.times, event.continuous, event.columns.size());
      for (const Column& column : event.columns) key.add(column.kind, column.values);
    }
    std::size_t& position = positions.try_emplace(key.bytes(), families.size()).first->second;
    if (position < families.size() && families[position].size() * trade.sampling.replicates >= most_siblings)
      position = families.size();
    if (position == families.size()) families.emplace_back();
    families[position].push_back(i);
  }
  return families;
}

struct Load {
  std::size_t states = 0, instructions = 0, column_values = 0;

  Load operator+(const Load& other) const {
    return {states + other.states, instructions + other.instructions, column_values + other.column_values};
  }
  bool fits() const {
    return states <= most_states && instructions <= most_instructions && column_values <= most_column_values;
  }
};

// Of the bridge and the scrambles, at most.
std::size_t sobol_bytes(const Sampling& sampling, std::size_t steps) {
  if (sampling.generator != Generator::sobol) return 0;
  return steps * sizeof(BridgeSplit) + sampling.replicates * sobol_dimensions * sizeof(SobolScramble);
}

}  // namespace

std::vector<Group> group_trades(const Book& book, std::span<const std::size_t> trades,
                                std::span<const RunOptions> options, std::span<const Position> positions,
                                Progress* progress) {
  std::vector<Siblings> families = find_siblings(book, trades, options, positions);
  // Like programs next to each other, so that a book needs few distinct kernels.
  std::unordered_map<const Code*, std::size_t> ranks;
  const auto first_code = [&](const Siblings& family) { return book.trades[family[0]].payoff.events.front().code; };
  for (const Siblings& family : families) ranks.try_emplace(first_code(family), ranks.size());
  std::stable_sort(families.begin(), families.end(),
                   [&](const auto& a, const auto& b) { return ranks[first_code(a)] < ranks[first_code(b)]; });

  std::vector<Group> groups;
  std::unordered_map<std::string, std::pair<std::size_t, Load>> open;  // the group that still takes families
  for (Siblings& family : families) {
    if (progress != nullptr) progress->poll();
    const BookedTrade& trade = book.trades[family.front()];
    const Payoff& payoff = trade.payoff;
    const TimeGrid steps(trade, book.market);
    const std::vector<double> grid = steps.times();
    const RunOptions own_options = options_of(family.front(), options);
    Key key = draws_key(book, family.front(), own_options, positions);
    key.add_all(grid);
    key.add_all(steps.jump_timings());
    key.add(own_options.elapsed != 0 ? steps.first_knot() : 0);
    Load load = {payoff.states->size(), 0, grid.size() * event_columns(payoff)};
    for (const Event& event : payoff.events) load.instructions += event.code->instructions.size();

    const auto [found, is_new] = open.try_emplace(sha256(key.bytes()));
    auto& [position, held] = found->second;
    if (is_new || groups[position].families.size() == most_families || !(held + load).fits()) {
      found->second = {groups.size(), {}};
      const bool copies_tables = trade.sampling.is_single || own_options.sweep_unit > 0;
      groups.push_back({{},
                        walk_cost(payoff, book.market, grid.size()),
                        dynamics_bytes(book.market, payoff.assets, grid.size(), copies_tables ? grid.back() : 0) +
                            sobol_bytes(trade.sampling, grid.size())});
    }
    held = held + load;
    groups[position].bytes +=
        load.column_values * sizeof(double) + family.size() * trade.sampling.replicates * sizeof(Tally);
    groups[position].path_cost += program_cost(payoff, grid.size(), family.size());
    groups[position].families.push_back(std::move(family));
  }
  return groups;
}

std::vector<Group> group_trades(const Book& book) {
  std::vector<std::size_t> all(book.trades.size());
  std::iota(all.begin(), all.end(), 0);
  return group_trades(book, all);
}

}  // namespace lockstep
