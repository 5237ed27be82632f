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

  bool is_over() const { return open_.empty(); }
  Work next();

  // Once the work from `next` is done.
  void finish_rows(std::vector<Row>& rows);

 private:
  u64 next_samples() const;

  const Book& book_;
  const Stages& stages_;
  Batch batch_;
  std::vector<Tally> tallies_;
  std::vector<std::size_t> open_;  // positions in the batch
  u64 samples_ = 0;                // in each replicate, handed out so far
};

}  // namespace lockstep
