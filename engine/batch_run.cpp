// The sizes of the prefixes, and the test after each.
#include "engine/batch_run.hpp"

#include <bit>
#include <numeric>

#include "engine/cpu/probes.hpp"
#include "engine/report/rows.hpp"

namespace lockstep {

BatchRun::BatchRun(const Group& group, const Book& book, const Stages& stages)
    : book_(book),
      stages_(stages),
      batch_(lay_out(group, book)),
      tallies_(batch_.tally_count()),
      open_(batch_.trades.size()) {
  calibrate(batch_, book, stages);
  std::iota(open_.begin(), open_.end(), 0);
}

// Whole tiles: powers of two, at which Sobol's points are best, and for the other generators the halfway marks too.
u64 BatchRun::next_samples() const {
  const Chunking& chunking = batch_.chunking;
  if (book_.trades[batch_.trades.front()].sampling.tolerance == 0) return chunking.samples;
  const bool doubles = batch_.generator == Generator::sobol;
  const u64 first = doubles ? std::bit_ceil(std::max(tile_lanes, 4096 / chunking.replicates))
                            : std::max(4096U, 4 * tile_lanes * chunking.lane_samples);
  return std::min(std::max(first, samples_ + std::bit_floor(samples_) / (doubles ? 1 : 2)), chunking.samples);
}

Work BatchRun::next() {
  const u64 first_tile = samples_ == 0 ? 0 : batch_.chunking.tiles(samples_);
  samples_ = next_samples();
  return {&batch_, first_tile, batch_.chunking.tiles(samples_) - first_tile, tallies_.data()};
}

void BatchRun::finish_rows(std::vector<Row>& rows) {
  const std::size_t replicates = batch_.chunking.replicates;
  std::erase_if(open_, [&](std::size_t i) {
    const std::size_t index = batch_.trades[i];
    const BookedTrade& trade = book_.trades[index];
    const Estimate found =
        estimate({&tallies_[i * replicates], replicates}, samples_, batch_.terms_of(i)[Batch::anchor_term]);
    if (found.undefined_chunk != 0) {
      const double fault = find_fault(batch_, stages_, i, found.undefined_chunk - 1);
      fail_row(rows[index], trade, index, "on some path, " + trade.payoff.cause(fault));
      return true;
    }
    if (samples_ < batch_.chunking.samples && !meets_tolerance(trade, book_.market, found)) return false;
    finish_row(rows[index], trade, index, book_.market, found);
    return true;
  });
}

}  // namespace lockstep
