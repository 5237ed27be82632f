// The progress of one batch: the tiles that it wants next, and its trades' rows as they finish.
#pragma once

#include "engine/cpu/stages.hpp"
#include "engine/plan/layout.hpp"
#include "lockstep/results.hpp"

namespace lockstep {

// Without a tolerance, all tiles run at once. With one, they run in prefixes of fixed sizes, and each trade's row is
// that of the first prefix that meets it.
class BatchRun {
 public:
  BatchRun(const Group& group, const Book& book, const Stages& stages);

  bool is_over() const { return batch_.trades.empty(); }
  Work next();

  // Once the work from `next` is done. A trade that has its row leaves the batch.
  void finish_rows(std::vector<Row>& rows);

 private:
  u64 next_samples() const;
  bool finish(std::size_t position, std::vector<Row>& rows);

  const Book& book_;
  const Stages& stages_;
  Batch batch_;
  std::vector<Tally> tallies_;
  std::vector<double> errors_;  // of each trade, after the prefix before
  u64 samples_ = 0;             // in each replicate, handed out so far
};

}  // namespace lockstep
