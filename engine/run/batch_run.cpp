// The sizes of the prefixes, and the test after each.
#include "engine/run/batch_run.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "engine/base/large_arrays.hpp"
#include "engine/cpu/pilot.hpp"
#include "engine/run/tolerance.hpp"

namespace lockstep {

namespace {

// Of the standard deviation of a sample.
constexpr double least_binned = 1e-10;
constexpr double largest_binned = 1e15;

}  // namespace

BatchRun::BatchRun(Plan plan, Valuation& valuation, Ledger* ledger, const Stages& stages)
    : valuation_(valuation), ledger_(ledger), stages_(stages), plan_(std::move(plan)) {
  tallies_.resize(batch_.tally_count());
  counters_ = large_array<i64>(batch_.counter_count());
  errors_.assign(batch_.trades.size(), infinity());
}

void BatchRun::resume() {
  for (std::size_t i = 0; i < batch_.trades.size() && ledger_ != nullptr; ++i) {
    if (const Record* record = ledger_->record_of(trade(i))) resume(i, *record);
  }
}

std::span<Tally> BatchRun::tallies(std::size_t position) {
  return std::span(tallies_).subspan(position * batch_.chunking.replicates, batch_.chunking.replicates);
}

std::span<i64> BatchRun::shared_counters(std::size_t position) {
  const Batch::Settlement& settlement = batch_.settlement_of(position);
  return std::span(counters_).subspan(settlement.first_counter, settlement.counters);
}

std::span<i64> BatchRun::bins(std::size_t position) {
  const std::size_t size = batch_.is_binned ? bin_counters : 0;
  return std::span(counters_).subspan(batch_.shared_counters + position * size, size);
}

void BatchRun::resume(std::size_t position, const Record& record) {
  const std::span<i64> shared = shared_counters(position);
  if (record.tallies.size() != batch_.chunking.replicates ||
      record.counters.size() != shared.size() + bins(position).size()) {
    throw JobError("", "the checkpoint does not fit this job's sums; delete it or name another");
  }
  position_ = record.position;
  errors_[position] = record.error_before;
  std::ranges::copy(record.tallies, tallies(position).begin());
  std::ranges::copy(std::span(record.counters).first(shared.size()), shared.begin());
  std::ranges::copy(std::span(record.counters).subspan(shared.size()), bins(position).begin());
}

void BatchRun::keep(std::size_t position) {
  const u64 replicates = batch_.chunking.replicates;
  Record record = {position_,
                   divide_up(position_.tiles, replicates) * tile_lanes * batch_.lane_samples(),
                   errors_[position],
                   {tallies(position).begin(), tallies(position).end()}};
  for (const std::span<i64> some : {shared_counters(position), bins(position)}) {
    record.counters.insert(record.counters.end(), some.begin(), some.end());
  }
  ledger_->records[key_of(trade(position))] = std::move(record);
}

// Whole tiles: powers of two, at which Sobol's points are best, and for the other generators the halfway marks too.
u64 BatchRun::prefix_samples() const {
  const Chunking& chunking = batch_.chunking;
  if (!batch_.has_tolerance) return chunking.samples;
  const bool doubles = batch_.generator == Generator::sobol;
  const u64 first = doubles ? std::bit_ceil(std::max(tile_lanes, 4096 / chunking.replicates))
                            : std::max(4096U, 4 * tile_lanes * chunking.lane_samples);
  const u64 before = position_.tested_samples;
  return std::min(std::max(first, before + std::bit_floor(before) / (doubles ? 1 : 2)), chunking.samples);
}

u64 BatchRun::whole_tiles() const {
  return batch_.chunking.samples / (tile_lanes * batch_.lane_samples()) * batch_.chunking.replicates;
}

Work BatchRun::next(WorkBudget& budget) {
  u64 end = batch_.chunking.tiles(prefix_samples());
  if (ledger_ != nullptr && position_.tiles < whole_tiles()) end = std::min(end, whole_tiles());
  const Work work = {.batch = &batch_,
                     .first_tile = position_.tiles,
                     .tiles = budget.take(batch_.tile_cost(), end - position_.tiles),
                     .tallies = tallies_.data(),
                     .counters = counters_.data()};
  position_.tiles += work.tiles;
  return work;
}

bool BatchRun::finish(std::size_t position, u64 samples) {
  TradeValue& trade_value = valuation_.values[batch_.trades[position]];
  Estimate& found = trade_value.estimate = estimate(tallies(position), samples, batch_.lane_samples(),
                                                    batch_.trade_numbers_of(position)[Batch::anchor_number]);
  found.is_controlled = batch_.is_controlled(position);
  found.error_before = std::exchange(errors_[position], found.error);
  if (found.undefined_chunk != 0) {
    const double fault = find_fault(batch_, stages_, position, found.undefined_chunk - 1);
    trade_value.fault = "on some path, " + trade(position).payoff.cause(fault);
    return true;
  }
  if (samples < batch_.chunking.samples && !meets_tolerance(trade(position), valuation_.book.market, found))
    return false;
  trade_value.is_simulated = true;
  trade_value.counters = batch_.sweep ? std::move(counters_)
                                      : std::vector(shared_counters(position).begin(), shared_counters(position).end());
  // The bins are in fixed point. Without them, the error of a difference is the sum of its terms' errors.
  const double deviation = found.error * sqrt(static_cast<double>(samples));
  if (batch_.is_binned && (deviation < least_binned || deviation > largest_binned)) return true;
  if (batch_.is_binned) {
    std::array<double, chunk_lanes> sums = {};
    for (u32 lane = 0; lane < chunk_lanes; ++lane) sums[lane] = FixedSum::value(&bins(position)[lane], chunk_lanes);
    trade_value.noise = noise_of_lanes(sums, samples, batch_.lane_samples());
  } else if (valuation_.is_binned) {
    std::vector<double> sums;
    for (const Tally& tally : tallies(position)) sums.push_back(rounded(tally.deviations));
    trade_value.noise = noise_of_replicates(sums, samples, batch_.chunking.replicates);
  }
  return true;
}

// The last trade takes its place.
void BatchRun::drop(std::size_t position) {
  if (batch_.is_binned) replace_by_last(counters_, batch_.shared_counters + position * bin_counters, bin_counters);
  replace_by_last(tallies_, position * batch_.chunking.replicates, batch_.chunking.replicates);
  replace_by_last(errors_, position, 1);
  plan_ = std::move(plan_).without_trade(position);
}

void BatchRun::finish_round() {
  if (tallies_.front().is_out_of_memory()) {
    for (const std::size_t trade : batch_.trades) valuation_.values[trade].fault = memory_fault;
    while (!is_over()) drop(batch_.trades.size() - 1);
    return;
  }
  for (std::size_t i = 0; i < batch_.trades.size() && ledger_ != nullptr && position_.tiles <= whole_tiles(); ++i)
    keep(i);
  const u64 samples = prefix_samples();
  if (position_.tiles < batch_.chunking.tiles(samples)) return;
  for (std::size_t position = batch_.trades.size(); position-- > 0;) {
    if (finish(position, samples)) drop(position);
  }
  position_.tested_samples = samples;
}

}  // namespace lockstep
