// The trial paths, and what counts as too far off.
#include "engine/run/rounding.hpp"

#include "engine/cpu/trace.hpp"
#include "engine/plan/plan.hpp"

namespace lockstep {
namespace {

constexpr u32 trial_paths = 64;
constexpr double largest_miss = 1e-3;  // of the values' size; rounding alone gives about 1e-6
constexpr double largest_spot = 1e12;  // and its inverse; the product of three prices is then still a float

// MRG32k3a has the same draws in both precisions.
std::vector<double> trial_values(BookedTrade trade, const MarketData& market, bool is_single, const Stages& stages,
                                 Progress& progress) {
  trade.sampling = resolve({.paths = trial_paths, .steps_per_year = trade.sampling.steps_per_year});
  trade.sampling.is_single = is_single;
  PathSpec spec = paths_of(trade, market);
  spec.draws.lane_samples = 1;
  const Plan plan(spec, market, {&trade.payoff});
  const Trace paths =
      trace(plan.batch(), {0, trial_paths}, {.settlement = {trade.payoff.settlement.code->value}}, stages, progress);
  const std::span<const double> values = paths.settlement.at(0, 0);
  return {values.begin(), values.end()};
}

// A bound on the bias of the mean, with the trial's own noise. There is none if the values are far off.
std::optional<double> rounding_of(const BookedTrade& trade, const MarketData& market, const Stages& stages,
                                  Progress& progress) {
  for (const u32 asset : trade.payoff.assets) {
    if (market.assets[asset].spot > largest_spot || market.assets[asset].spot < 1 / largest_spot) return std::nullopt;
  }
  if (trade.payoff.is_vanilla_right()) return 0;  // its rule's bias is far larger
  const std::vector<double> wide = trial_values(trade, market, false, stages, progress);
  const std::vector<double> narrow = trial_values(trade, market, true, stages, progress);
  double size = 0;
  double misses = 0;
  double bias = 0;
  for (u32 i = 0; i < trial_paths; ++i) {
    if (!is_finite(wide[i])) continue;
    size += abs(wide[i]);
    misses += abs(narrow[i] - wide[i]);
    bias += narrow[i] - wide[i];
  }
  if (misses <= largest_miss * size) return (abs(bias) + misses / sqrt(trial_paths)) / trial_paths;
  return std::nullopt;
}

bool needs_trial(const BookedTrade& trade) {
  return trade.sampling.is_single && trade.faults.empty() && trade.payoff.status == Payoff::Status::simulated;
}

void try_single_precision(BookedTrade& trade, const MarketData& market, const Stages& stages, Progress& progress) {
  try {
    const std::optional<double> rounding = rounding_of(trade, market, stages, progress);
    trade.rounding = rounding.value_or(0);
    trade.sampling.is_single = rounding.has_value();
    if (!rounding)
      trade.warnings.emplace_back("priced in double precision: its numbers are beyond a float's range or digits");
  } catch (const std::bad_alloc&) {
    trade.faults = {trade.fault(memory_fault)};
  }
}

}  // namespace

const Book& with_precision_tried(const Book& book, Processors& processors, const Control& control) {
  if (std::ranges::none_of(book.trades, needs_trial)) return book;
  if (const std::lock_guard lock(book.tried_mutex); book.tried) return *book.tried;

  // Its payoffs point into the first book's pool.
  std::unique_ptr<Book> tried = book_like(book, book.market);
  tried->trades = book.trades;
  Progress progress({.cancel = control.cancel});
  const auto try_one = [&](std::size_t i) {
    if (needs_trial(tried->trades[i]))
      try_single_precision(tried->trades[i], book.market, processors.stages(), progress);
  };
  processors.threads().for_each(book.trades.size(), try_one, progress);

  const std::lock_guard lock(book.tried_mutex);
  if (!book.tried) book.tried = std::move(tried);
  return *book.tried;
}

}  // namespace lockstep
