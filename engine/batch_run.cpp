// The sizes of the prefixes, and the test after each.
#include "engine/batch_run.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "engine/cpu/probes.hpp"
#include "engine/report/rows.hpp"

namespace lockstep {

BatchRun::BatchRun(const Group& group, const Book& book, const Stages& stages)
    : book_(book),
      stages_(stages),
      batch_(lay_out(group, book)),
      tallies_(batch_.tally_count()),
      errors_(batch_.trades.size(), infinity()) {
  calibrate(batch_, stages);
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

bool BatchRun::finish(std::size_t position, std::vector<Row>& rows) {
  const std::size_t replicates = batch_.chunking.replicates;
  const std::size_t index = batch_.trades[position];
  const BookedTrade& trade = book_.trades[index];
  Estimate found = estimate({&tallies_[position * replicates], replicates}, samples_, batch_.lane_samples(),
                            batch_.terms_of(position)[Batch::anchor_term]);
  found.is_controlled = batch_.is_controlled(position);
  found.error_before = std::exchange(errors_[position], found.error);
  if (found.undefined_chunk != 0) {
    const double fault = find_fault(batch_, stages_, position, found.undefined_chunk - 1);
    fail_row(rows[index], trade, index, "on some path, " + trade.payoff.cause(fault));
    return true;
  }
  if (samples_ < batch_.chunking.samples && !meets_tolerance(trade, book_.market, found)) return false;
  finish_row(rows[index], trade, index, book_.market, found);
  return true;
}

void BatchRun::finish_rows(std::vector<Row>& rows) {
  for (std::size_t position = batch_.trades.size(); position-- > 0;) {
    if (!finish(position, rows)) continue;
    // The last trade takes its place.
    const auto erase = [&](auto& values, std::size_t each) {
      if ((position + 1) * each < values.size())
        std::copy(values.end() - each, values.end(), values.begin() + position * each);
      values.resize(values.size() - each);
    };
    erase(batch_.trades, 1);
    erase(batch_.terms, batch_.terms_size);
    erase(tallies_, batch_.chunking.replicates);
    erase(errors_, 1);
  }
}

}  // namespace lockstep
