// The progress of one batch: the tiles that it wants next, and its trades' values as they finish.
#pragma once

#include "engine/cpu/stages.hpp"

#include "engine/plan/plan.hpp"
#include "engine/plan/work.hpp"
#include "engine/run/valuation.hpp"

namespace lockstep {

// Without a tolerance, all tiles are one prefix. With one, the prefixes have fixed sizes, and each trade's value is
// that of the first prefix that meets it.
class BatchRun {
 public:
  // The plan is of some of the valuation's trades, and has had its pilot. It goes on from what `ledger` has, if that is
  // not null, and keeps its whole tiles there.
  BatchRun(Plan plan, Valuation& valuation, Ledger* ledger, const Stages& stages);

  // Takes up any sums in the ledger. Only the thread that runs the rounds may read that.
  void resume();

  double cost_so_far() const { return static_cast<double>(position_.tiles) * batch_.tile_cost(); }

  bool is_over() const { return batch_.trades.empty(); }

  // It has no tiles where a checkpoint held all of the prefix.
  Work next(WorkBudget& budget);

  // Once the work from `next` is done. A trade that has its value leaves the batch.
  void finish_round();

 private:
  const BookedTrade& trade(std::size_t position) const { return valuation_.book.trades[batch_.trades[position]]; }
  std::span<Tally> tallies(std::size_t position);
  std::span<i64> shared_counters(std::size_t position);
  std::span<i64> bins(std::size_t position);
  u64 prefix_samples() const;
  u64 whole_tiles() const;
  void resume(std::size_t position, const Record& record);
  void keep(std::size_t position);
  bool finish(std::size_t position, u64 samples);
  void drop(std::size_t position);

  Valuation& valuation_;
  Ledger* ledger_;
  const Stages& stages_;
  Plan plan_;  // of the trades that have no value yet
  const Batch& batch_ = plan_.batch();
  std::vector<Tally> tallies_;
  std::vector<i64> counters_;
  std::vector<double> errors_;  // of each trade, after the prefix before
  Position position_;           // with the tiles that have been handed out
};

}  // namespace lockstep
