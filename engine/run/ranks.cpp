// Packs values into integers.
#include "engine/run/ranks.hpp"

#include <bit>

namespace lockstep {

using Reduction = Cluster::Reduction;

std::vector<Pace> gather(Cluster& cluster, Pace own) {
  std::vector<std::int64_t> words(2 * cluster.size());
  words[2 * cluster.rank()] = std::bit_cast<std::int64_t>(own.speed);
  words[2 * cluster.rank() + 1] = static_cast<std::int64_t>(own.busy_tiles);
  cluster.reduce(words, Reduction::sum);
  std::vector<Pace> paces;
  for (std::size_t i = 0; i < words.size(); i += 2) {
    paces.push_back({std::bit_cast<double>(words[i]), static_cast<u64>(words[i + 1])});
  }
  return paces;
}

void add_across(Cluster& cluster, PrivateWork& work) {
  std::vector<std::int64_t> counters(work.counters().begin(), work.counters().end());
  cluster.reduce(counters, Reduction::sum);
  std::ranges::copy(counters, work.counters().begin());
  const std::span<Tally> tallies = work.tallies();
  const auto reduce = [&](Reduction reduction, const auto& each_word) {
    std::vector<std::int64_t> words;
    for (Tally& tally : tallies) each_word(tally, [&](auto word) { words.push_back(static_cast<std::int64_t>(word)); });
    cluster.reduce(words, reduction);
    auto next = words.begin();
    for (Tally& tally : tallies) each_word(tally, [&]<class Word>(Word& word) { word = static_cast<Word>(*next++); });
  };
  reduce(Reduction::sum, [](Tally& tally, const auto& visit) {
    for (i64& limb : tally.deviations.limbs) visit(limb);
    for (i64& limb : tally.squares.limbs) visit(limb);
    visit(tally.paid);
  });
  reduce(Reduction::maximum, [](Tally& tally, const auto& visit) {
    visit(tally.largest_squares);
    visit(tally.undefined_chunk);
  });
}

// Ties count only on the ranks that have the highest value.
void add_across(Cluster& cluster, PanelSums& sums) {
  const auto reduce = [&](std::vector<i64>& words, Reduction reduction) {
    std::vector<std::int64_t> sent(words.begin(), words.end());
    cluster.reduce(sent, reduction);
    std::ranges::copy(sent, words.begin());
  };
  const auto each_cell = [&](const auto& visit) {
    for (QuantileCounts& counts : sums.counts) std::ranges::for_each(counts.cells(), visit);
  };
  using Cell = QuantileCounts::Cell;
  reduce(sums.words, Reduction::sum);
  std::vector<i64> words(sums.counts.size());
  std::ranges::transform(sums.counts, words.begin(), &QuantileCounts::top);
  reduce(words, Reduction::maximum);
  for (std::size_t i = 0; i < words.size(); ++i) sums.counts[i].raise_top(words[i]);

  words.clear();
  each_cell([&](const Cell& cell) { words.insert(words.end(), {cell.highest, cell.depth}); });
  reduce(words, Reduction::maximum);
  auto next = words.begin();
  each_cell([&](Cell& cell) {
    cell.add({.highest = next[0], .depth = next[1]});
    *next++ = cell.count;
    *next++ = cell.ties;
  });
  reduce(words, Reduction::sum);
  next = words.begin();
  each_cell([&](Cell& cell) {
    cell.count = *next++;
    cell.ties = *next++;
  });
}

}  // namespace lockstep
