// A longer run begins with the shorter one, so each prefix resumes from the one before, as from a checkpoint.
#include "engine/analyses/prefixes.hpp"

#include <bit>
#include <utility>

#include "engine/analyses/rows.hpp"
#include "engine/cpu/backend.hpp"
#include "engine/cpu/pilot.hpp"
#include "engine/run/batch_run.hpp"
#include "engine/run/walked_trade.hpp"

namespace lockstep {
namespace {

// The band of fewer paths would dwarf the rest of the chart. A short run starts further back, to have a curve at all.
constexpr u64 first_paths = 1024;
constexpr u64 least_span = 16;

// Sobol's points are balanced only at powers of two. The other generators take four steps to each doubling.
u64 next_size(u64 samples, Generator generator) {
  return samples + std::max<u64>(std::bit_floor(samples) / (generator == Generator::sobol ? 1 : 4), 1);
}

}  // namespace

std::vector<Row> price_prefixes(const PricedBook& priced, std::size_t trade, const Rule* rule, double budget,
                                Processors& processors, Progress& progress) {
  const BookedTrade& booked = priced.book.trades[trade];
  const Row& whole_run = priced.base(trade);
  const Stages& stages = processors.stages();
  const Plan plan = after_pilot(plan_group({{{trade}}}, priced.book, rule), stages, progress);
  const Batch& batch = plan.batch();
  Valuation valuation(priced.book, {}, false);
  TradeValue& trade_value = valuation.values[trade];
  if (rule != nullptr) trade_value.rule = std::make_shared<Rule>(*rule);
  Ledger ledger;

  std::vector<Row> rows;
  const u64 paths_each = booked.sampling.replicates * booked.sampling.sample_paths;
  const u64 first = std::bit_floor(std::min(first_paths, whole_run.paths / least_span) / paths_each);
  for (u64 samples = std::max<u64>(first, 2); samples * paths_each < whole_run.paths;
       samples = next_size(samples, batch.generator)) {
    const Record* kept = ledger.record_of(booked);
    budget -= static_cast<double>(batch.chunking.tiles(samples) - (kept != nullptr ? kept->position.tiles : 0)) *
              batch.tile_cost();
    if (budget < 0) break;
    for (BatchRun run(Plan(plan).with_samples(samples), valuation, &ledger, stages); !run.is_over();
         run.finish_round()) {
      WorkBudget unlimited;
      const Work work = run.next(unlimited);
      if (work.tiles != 0) run_on_cpu({&work, 1}, stages, processors.threads(), processors.threads().size(), progress);
    }
    const Row row = make_row(booked, priced.book.market, trade_value);
    if (row.status != Status::ok) continue;
    rows.push_back({.id = row.id,
                    .price = row.price,
                    .std_error = row.std_error,
                    .paths = row.paths,
                    .replicates = row.replicates});
  }
  rows.push_back(whole_run);
  return rows;
}

}  // namespace lockstep
