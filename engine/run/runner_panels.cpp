// Runs a netting set's tiles in rounds, and keeps their sums in a checkpoint.
#include "engine/run/runner.hpp"

namespace lockstep {
namespace {

using Cell = QuantileCounts::Cell;

// The sums, and then for each set of counts its top, how many of its cells are in use, and those after their places.
std::vector<i64> as_counters(const PanelSums& sums) {
  std::vector<i64> words = sums.words;
  for (const QuantileCounts& counts : sums.counts) {
    const auto is_used = [](const Cell& cell) { return cell.count != 0; };
    words.insert(words.end(), {counts.top(), std::ranges::count_if(counts.cells(), is_used)});
    for (i64 place = 0; const Cell& cell : counts.cells()) {
      if (is_used(cell)) words.insert(words.end(), {place, cell.count, cell.ties, cell.highest, cell.depth});
      ++place;
    }
  }
  return words;
}

void read_counters(std::span<const i64> words, PanelSums& sums) {
  const auto take = [&](u64 most = ~u64{0}) {
    if (words.empty() || static_cast<u64>(words.front()) > most) throw DamagedCheckpoint();
    return std::exchange(words, words.subspan(1)).front();
  };
  for (i64& word : sums.words) word = take();
  for (QuantileCounts& counts : sums.counts) {
    counts.raise_top(take());
    for (i64 used = take(); used > 0; --used) {
      Cell& cell = counts.cells()[take(QuantileCounts::cell_count - 1)];
      cell = {take(), take(), take(), take()};
    }
  }
}

}  // namespace

PanelSums Runner::run_panels(const PanelTask& task, const std::optional<RunKey>& key) {
  Ledger* const ledger = key ? checkpoint_.ledger(*key) : nullptr;
  Record* const record = ledger != nullptr ? &ledger->records[{}] : nullptr;
  std::optional<PanelSums> sums;
  u64 done = 0;
  if (record != nullptr && record->position.tiles != 0 && record->position.tiles <= task.tiles()) {
    checkpoint_.read([&] { read_counters(record->counters, sums.emplace(task)); });
    done = record->position.tiles;
    progress_.advance(PanelWork{task, {0, done}}.cost());
  }
  usage_.cost_to_come = std::max(usage_.cost_to_come, PanelWork{task, {done, task.tiles() - done}}.cost());
  while (done < task.tiles()) {
    PanelSums round = rounds_.run_panels(task, done);
    sums ? sums->add(round) : void(sums = std::move(round));
    if (record != nullptr && done > record->position.tiles)
      *record = {.position = {.tiles = done}, .counters = as_counters(*sums)};
    checkpoint_.save_if_due();
  }
  return std::move(*sums);
}

}  // namespace lockstep
