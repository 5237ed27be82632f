// Places events, settlements and their data.
#include "engine/plan/plan.hpp"

#include <algorithm>

#include "engine/plan/cost.hpp"
#include "engine/plan/dynamics.hpp"
#include "engine/plan/links.hpp"
#include "engine/plan/precision.hpp"
#include "engine/plan/segments.hpp"
#include "engine/plan/streamlining.hpp"
#include "engine/plan/sweep.hpp"

namespace lockstep {
namespace {

using Cadence = Batch::PlacedEvent::Cadence;

template <class T>
u32 size_of(const std::vector<T>& values) {
  return static_cast<u32>(values.size());
}

std::size_t occurrences(const Event& event, const Batch& batch) {
  return event.continuous ? batch.steps() : event.times->size() - event.first;
}

// Events of the last step alone run after the loop over steps, unless one listed later runs inside it.
void place_events(const Payoff& payoff, Batch& batch) {
  const auto at_end = [&](const Event& event) {
    return occurrences(event, batch) == 1 && !is_before(event.times->back(), batch.times.back());
  };
  const auto closing = std::find_if_not(payoff.events.rbegin(), payoff.events.rend(), at_end).base();
  for (auto event = payoff.events.begin(); event != payoff.events.end(); ++event) {
    const bool always = occurrences(*event, batch) == batch.steps();
    const Cadence cadence = event >= closing ? Cadence::last_step : (always ? Cadence::every_step : Cadence::flagged);
    if (cadence == Cadence::flagged) ++batch.step_size;
    batch.events.push_back({.code = event->code,
                            .cadence = cadence,
                            .first_state = batch.states,
                            .constants = 0,
                            .columns = batch.step_size});
    batch.step_size += size_of(event->columns);
  }
  batch.states += size_of(*payoff.states);
}

void write_event(const Event& event, Batch::PlacedEvent& placed, const Curve& rate, std::span<const double> edges,
                 Batch& batch) {
  placed.constants = size_of(batch.header);
  batch.header.insert(batch.header.end(), event.constants->begin(), event.constants->end());
  std::size_t occurrence = event.first;
  for (u32 step = 0; step < batch.steps() && occurrence < event.times->size(); ++step) {
    const double time = event.continuous ? edges[step + 1] : (*event.times)[occurrence];
    if (!event.continuous && is_before(batch.times[step], time)) continue;
    double* columns = batch.step_numbers.data() + std::size_t{step} * batch.step_size + placed.columns;
    if (placed.cadence == Cadence::flagged) columns[-1] = 1;
    for (const Column& column : event.columns) *columns++ = column.at(occurrence, edges[step], time, rate);
    if (!event.continuous) ++occurrence;
  }
}

void write_trade_numbers(const Event& settlement, u32 first_state, u32 first_counter, const Curve& rate, Batch& batch) {
  Batch::Settlement placed = {.code = settlement.code,
                              .first_state = first_state,
                              .columns = size_of(*settlement.constants),
                              .weight_number = 0,
                              .first_counter = first_counter,
                              .counters = batch.shared_counters - first_counter};
  for (u32 i = 0; i < settlement.columns.size(); ++i) {
    if (settlement.columns[i].kind == Column::Kind::control_weight)
      placed.weight_number = Batch::first_constant + placed.columns + i;
  }
  const auto which = std::find(batch.settlements.begin(), batch.settlements.end(), placed) - batch.settlements.begin();
  if (which == std::ssize(batch.settlements)) batch.settlements.push_back(placed);
  const std::size_t start = batch.trade_numbers.size();
  batch.trade_numbers.insert(batch.trade_numbers.end(), {static_cast<double>(which), 0});
  batch.trade_numbers.insert(batch.trade_numbers.end(), settlement.constants->begin(), settlement.constants->end());
  const double time = settlement.times->front();
  for (const Column& column : settlement.columns) batch.trade_numbers.push_back(column.at(0, time, time, rate));
  batch.trade_numbers.resize(start + batch.trade_size);
}

void place_draws(const DrawSpec& draws, Batch& batch) {
  batch.generator = draws.generator;
  batch.seed = draws.seed;
  batch.first_stream = draws.first_stream;
  batch.sample_paths = draws.sample_paths;
  batch.has_tolerance = draws.has_tolerance;
  const bool has_streams = batch.generator == Generator::mrg32k3a || batch.generator == Generator::philox;
  batch.chunking = {
      .samples = draws.samples,
      .replicates = draws.replicates,
      .lane_samples = draws.lane_samples.value_or(has_streams ? paths_per_stream(batch.path_draws()) : 1)};
  if (batch.generator != Generator::sobol) return;
  batch.bridge = plan_bridge(batch.times);
  for (u32 replicate = 0; replicate < batch.chunking.replicates; ++replicate) {
    for (u32 dimension = 0; dimension < batch.dimensions(); ++dimension) {
      batch.scrambles.push_back(SobolScramble::of(batch.seed, replicate, dimension));
    }
  }
}

// Sizes the steps' and the trades' numbers.
void place_families(std::span<const Family> families, Batch& batch) {
  batch.step_size = batch.layout.total.number;
  for (const Family& family : families) {
    place_events(*family.front().payoff, batch);
    for (const auto [payoff, trade] : family) {
      const u32 size =
          Batch::first_constant + size_of(*payoff->settlement.constants) + size_of(payoff->settlement.columns);
      batch.trade_size = std::max(batch.trade_size, size);
      batch.trades.push_back(trade);
    }
  }
  batch.step_size += batch.step_size % 2;  // each step's start on 16 bytes
  batch.step_numbers.resize(std::size_t{batch.steps()} * batch.step_size);
}

void write_families(std::span<const Family> families, const Curve& rate, std::span<const double> edges, Batch& batch) {
  for (const Family& family : families) {
    const u32 first_state = size_of(batch.header) - batch.states_offset();
    const u32 first_counter = batch.shared_counters;
    const Payoff& payoff = *family.front().payoff;
    batch.header.insert(batch.header.end(), payoff.states->begin(), payoff.states->end());
    if (payoff.outcome) {
      batch.counts.push_back({first_state + payoff.outcome->state, first_counter});
      batch.shared_counters += 1 + size_of(*payoff.outcome->times);
    }
    for (const PlannedPayoff& sibling : family)
      write_trade_numbers(sibling.payoff->settlement, first_state, first_counter, rate, batch);
  }
  auto placed = batch.events.begin();
  for (const Family& family : families) {
    for (const Event& event : family.front().payoff->events) write_event(event, *placed++, rate, edges, batch);
  }
}

}  // namespace

Plan::Plan(const PathSpec& paths, const MarketData& market, std::span<const Family> families, Outputs outputs) {
  const Payoff& first = *families.front().front().payoff;
  batch_.times = paths.times;
  batch_.restarts = paths.restarts;
  batch_.layout = lay_out_assets(paths, market);
  batch_.own_draws = paths.own_draws;
  batch_.pairs_draws = paths.pairs_draws;
  batch_.step_draws = (batch_.layout.total.normal + paths.own_draws) * (paths.pairs_draws ? 2 : 1);
  batch_.is_binned = outputs.is_binned && paths.draws.replicates == 1;
  batch_.path_cost = walk_cost(first, market, batch_.steps());
  for (const Family& family : families)
    batch_.path_cost += program_cost(*family.front().payoff, batch_.steps(), family.size());
  batch_.segment_ends = {batch_.steps()};
  place_draws(paths.draws, batch_);

  const bool is_sweep = outputs.sweep_unit > 0;
  std::optional<Streamlined> lean;
  if (!outputs.is_traced) families = lean.emplace(families, paths, market, is_sweep, batch_).families();
  place_families(families, batch_);
  write_dynamics(paths, market, !is_sweep, batch_);  // a sweep has sums for all that its tables hold
  write_families(families, paths.measure.discounting(market), paths.edges, batch_);
  if (lean && !lean->ending().empty()) place_segments(lean->ending(), batch_);
  if (lean && !is_sweep && outputs.has_company) set_digests(paths, market, batch_);
  if (is_sweep) attach_sweep(lean ? lean->unfolded() : first, market, outputs.sweep_unit, batch_);
  if (paths.draws.is_single) narrow_to_single(batch_);
}

Plan Plan::owning(std::shared_ptr<const void> programs) && {
  programs_ = std::move(programs);
  return std::move(*this);
}

Plan Plan::with_control_weights(std::span<const double> weights) && {
  for (std::size_t trade = 0; trade < weights.size(); ++trade) {
    if (const u32 number = batch_.settlement_of(trade).weight_number; number != 0)
      batch_.trade_numbers[trade * batch_.trade_size + number] = weights[trade];
  }
  return std::move(*this);
}

Plan Plan::with_anchors(std::span<const double> anchors) && {
  for (std::size_t trade = 0; trade < anchors.size(); ++trade)
    batch_.trade_numbers[trade * batch_.trade_size + Batch::anchor_number] = anchors[trade];
  return std::move(*this);
}

Plan Plan::without_trade(std::size_t position) && {
  replace_by_last(batch_.trade_numbers, position * batch_.trade_size, batch_.trade_size);
  replace_by_last(batch_.trades, position, 1);
  return std::move(*this);
}

Plan Plan::with_samples(u64 samples) && {
  batch_.chunking.samples = samples;
  batch_.has_tolerance = false;
  return std::move(*this);
}

}  // namespace lockstep
