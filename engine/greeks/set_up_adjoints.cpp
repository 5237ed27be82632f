// Pairs each counter with the number that it is the adjoint of.
#include "engine/greeks/set_up_adjoints.hpp"
#include "numerics/triangle.hpp"

#include <numeric>

namespace lockstep {
namespace {

constexpr u32 in_doubles(std::size_t bytes) { return static_cast<u32>(bytes / sizeof(double)); }

static_assert(Binned().size() == sweep_bins);

Binned from_quanta(const i64* counters, u32 stride = 1) {
  Binned sums = {};
  for (u64 bin = 0; bin < sweep_bins; ++bin) sums[bin] = static_cast<double>(counters[bin * stride]) * sweep_quantum;
  return sums;
}

// Where each of an asset's summed adjoints has its number, among those of a step.
void place_sums(const AssetLayout& asset, std::vector<u32>& numbers) {
  const auto& [shape, first] = asset;
  for (u32 i = 0; i < shape.process.dimensions.market_numbers; ++i) numbers[first.sum + i] = first.number + i;
  const u32 adjustments = first.number + shape.adjustments_offset();
  if (shape.quanto) numbers[first.sum + shape.quanto_sum()] = adjustments + in_doubles(offsetof(Adjustments, quanto));
  if (shape.dividends)
    numbers[first.sum + shape.dividend_sum()] = adjustments + in_doubles(offsetof(Adjustments, dividend));
  for (u32 i = 0; i < shape.links.numbers(); ++i)
    numbers[first.sum + shape.links_sum() + i] = first.number + shape.links_offset() + i;
}

}  // namespace

SetUpAdjoints::SetUpAdjoints(const Batch& batch, std::span<const TableSlopes* const> slopes,
                             std::span<const i64> counters, const InParallel& in_parallel)
    : batch_(batch), sweep_(*batch.sweep), counters_(counters), tables_(batch.asset_count()) {
  add_registers();
  add_steps();
  for (u32 position = 0; position < batch.asset_count(); ++position) {
    const std::vector<PlacedTable>& placed = batch.tables[position].placed;
    if (placed.empty()) continue;
    const i64* const cells = counters.data() + sweep_.first_cells[position] * sweep_bins;
    const auto adjoint_at = [&](u64 number) {
      return from_quanta(cells + cell_counter(number / 2, 0) + number % 2, 2);
    };
    tables_[position] = slopes[position]->adjoints({placed, adjoint_at, in_parallel});
  }
}

double SetUpAdjoints::Entry::number_in(const Batch& batch) const {
  if (array == Array::step_numbers) return batch.step_numbers[index];
  if (array == Array::header) return batch.header[index];
  return batch.trade_numbers[Batch::first_constant + batch.settlements[0].columns + index];
}

Binned SetUpAdjoints::of_register(u32 index) const {
  Binned sums = {};
  for (u32 bin = 0; bin < sweep_bins; ++bin)
    sums[bin] = FixedSum::value(&counters_[sweep_.layout.register_row(index) * sweep_bins + bin], sweep_bins);
  return sums;
}

void SetUpAdjoints::add(Array array, std::size_t index, const Binned& sums) {
  entries_.push_back({array, index});
  sums_.push_back(sums);
}

void SetUpAdjoints::add_registers() {
  const SweepLayout& layout = sweep_.layout;
  for (u32 i = 0; i < layout.states; ++i)
    add(Array::header, batch_.states_offset() + i, of_register(layout.first_summed() + i));
  for (u32 i = 0; i < sweep_.settlement.columns.size(); ++i) {
    add(Array::settlement_columns, sweep_.settlement.columns[i], of_register(layout.first_settlement_column() + i));
  }
  for (const AssetLayout& asset : batch_.layout.assets) add_asset(asset);
}

void SetUpAdjoints::add_asset(const AssetLayout& asset) {
  const SweepLayout& layout = sweep_.layout;
  const AssetOffsets& first = asset.first;
  const AssetAdjoints at = asset.shape.adjoints();
  const auto held = [&](u32 which) { return of_register(layout.asset_adjoints(first) + which); };
  const u32 spots = first.asset * size_in_doubles<AssetSpot>;
  add(Array::header, spots + in_doubles(offsetof(AssetSpot, spot)), held(at.spot()));
  add(Array::header, spots + in_doubles(offsetof(AssetSpot, log_spot)), held(at.log_spot()));
  for (u32 k = 0; k < at.dimensions.states; ++k)
    add(Array::header, batch_.starts_offset() + first.state + 1 + k, held(at.state(k)));
  for (u32 other = 0; other <= first.asset; ++other) {
    add(Array::header, batch_.correlation_offset() + triangle_row(first.asset) + other,
        of_register(layout.loading(first.asset, other)));
  }
  if (!asset.shape.jumps) return;
  // These are the same in every step, so the first stands for all.
  const u32 jumps = first.number + asset.shape.jumps_offset();
  add(Array::step_numbers, jumps + in_doubles(offsetof(JumpStep, mean)), held(at.jump_mean()));
  add(Array::step_numbers, jumps + in_doubles(offsetof(JumpStep, vol)), held(at.jump_vol()));
}

void SetUpAdjoints::add_steps() {
  sums_.reserve(sums_.size() + std::size_t{batch_.steps()} * sweep_.layout.step_sums);
  std::vector<u32> numbers(batch_.layout.total.sum);
  for (const AssetLayout& asset : batch_.layout.assets) place_sums(asset, numbers);
  for (std::size_t event = 0; event < batch_.events.size(); ++event) {
    for (const u32 number : sweep_.events[event].columns) numbers.push_back(batch_.events[event].columns + number);
  }
  for (u64 step = 0; step < batch_.steps(); ++step) {
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      add(Array::step_numbers, step * batch_.step_size + numbers[i],
          from_quanta(&counters_[(sweep_.layout.step_row(step) + i) * sweep_bins]));
    }
  }
}

LinearCombination SetUpAdjoints::mean_of(const Binned& sums) const {
  const Chunking& chunking = batch_.chunking;
  const double count = static_cast<double>(chunking.samples) * chunking.replicates;
  const std::vector<double> noise = chunking.replicates > 1
                                        ? noise_of_replicates(sums, chunking.samples, chunking.replicates)
                                        : noise_of_lanes(sums, chunking.samples, chunking.lane_samples);
  const double mean = std::accumulate(sums.begin(), sums.end(), 0.0) / count;
  LinearCombination combination;
  combination.add(sweep_.unit / batch_.sample_paths, mean, abs(mean), noise);
  return combination;
}

std::optional<LinearCombination> SetUpAdjoints::along(const Batch& perturbed, std::span<const Diffusion* const> models,
                                                      double step) const {
  ChainRule chain = {step};
  for (std::size_t i = 0; i < entries_.size(); ++i)
    chain.add(entries_[i].number_in(batch_), entries_[i].number_in(perturbed), sums_[i]);
  for (std::size_t asset = 0; asset < tables_.size(); ++asset) {
    if (tables_[asset]) tables_[asset]->add_along(*models[asset], chain);
  }
  return chain.has_moved ? std::optional(mean_of(chain.total)) : std::nullopt;
}

std::optional<LinearCombination> SetUpAdjoints::along_tables(u32 asset, const Diffusion& perturbed, double step) const {
  ChainRule chain = {step};
  tables_[asset]->add_along(perturbed, chain);
  return chain.has_moved ? std::optional(mean_of(chain.total)) : std::nullopt;
}

std::vector<LinearCombination> SetUpAdjoints::by_knots(u32 asset) const {
  const std::vector<Binned> sums = tables_[asset] ? tables_[asset]->by_knots() : std::vector<Binned>();
  std::vector<LinearCombination> means(sums.size());
  std::ranges::transform(sums, means.begin(), std::bind_front(&SetUpAdjoints::mean_of, this));
  return means;
}

LinearCombination SetUpAdjoints::by_parameter(u32 asset, u32 path_adjoint) const {
  const auto& [shape, first] = batch_.layout.assets[asset];
  return mean_of(of_register(sweep_.layout.asset_adjoints(first) + shape.adjoints().parameter(path_adjoint)));
}

}  // namespace lockstep
