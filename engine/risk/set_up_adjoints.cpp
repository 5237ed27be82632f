// Pairs each counter with the number that it is the adjoint of.
#include "engine/risk/set_up_adjoints.hpp"

#include <numeric>

namespace lockstep {
namespace {

constexpr u32 in_doubles(std::size_t bytes) { return static_cast<u32>(bytes / sizeof(double)); }

// Within an asset's part of a row, in the order of step_adjoints.
std::vector<u32> step_numbers(AssetShape shape) {
  std::vector<u32> numbers;
  switch (shape.diffusion) {
    case Diffusion::black_scholes:
      numbers = {in_doubles(offsetof(BlackScholesStep, drift)), in_doubles(offsetof(BlackScholesStep, deviation))};
      break;
    case Diffusion::local_vol:
      numbers = {in_doubles(offsetof(LocalVolStep, carry)), in_doubles(offsetof(LocalVolStep, offset))};
      break;
    case Diffusion::heston: numbers.push_back(in_doubles(offsetof(HestonStep, carry))); break;
  }
  if (shape.quanto) numbers.push_back(shape.adjustments_offset() + in_doubles(offsetof(Adjustments, quanto)));
  if (shape.dividends) numbers.push_back(shape.adjustments_offset() + in_doubles(offsetof(Adjustments, dividend)));
  return numbers;
}

}  // namespace

SetUpAdjoints::SetUpAdjoints(const Batch& batch, std::span<const i64> counters)
    : batch_(batch), sweep_(*batch.sweep), counters_(counters) {
  add_registers();
  add_steps();
  const u64 first_cell = sweep_.layout.step_row(batch.steps()) * sweep_bins;
  entries_.reserve(entries_.size() + batch.tables.size());
  for (std::size_t i = 0; i < batch.tables.size() / 2 * 2; ++i)
    add_rounded(&Batch::tables, i, first_cell + i / 2 * 2 * sweep_bins + i % 2, 2);
}

SetUpAdjoints::Bins SetUpAdjoints::of_register(u32 index) const {
  Bins sums = {};
  for (u32 bin = 0; bin < sweep_bins; ++bin)
    sums[bin] = FixedSum::value(&counters_[sweep_.layout.register_row(index) * sweep_bins + bin], sweep_bins);
  return sums;
}

void SetUpAdjoints::add(std::vector<double> Batch::*array, std::size_t index, const Bins& sums) {
  // A table's cell that no path has met is left out.
  if (array != &Batch::tables || sums != Bins()) entries_.push_back({array, index, sums});
}

void SetUpAdjoints::add_rounded(std::vector<double> Batch::*array, std::size_t index, u64 first_counter, u32 stride) {
  Bins sums = {};
  for (u32 bin = 0; bin < sweep_bins; ++bin)
    sums[bin] = static_cast<double>(counters_[first_counter + bin * stride]) * sweep_quantum;
  add(array, index, sums);
}

void SetUpAdjoints::add_registers() {
  const SweepLayout& layout = sweep_.layout;
  for (u32 i = 0; i < layout.states; ++i)
    add(&Batch::header, batch_.states_offset() + i, of_register(layout.first_summed() + i));
  for (u32 i = 0; i < sweep_.settlement.columns.size(); ++i) {
    add(&Batch::terms, Batch::first_constant + batch_.settlements[0].columns + sweep_.settlement.columns[i],
        of_register(layout.first_settlement_column() + i));
  }
  u32 column = 0;
  for (u32 asset = 0; asset < layout.assets; column += batch_.assets[asset++].step_size()) {
    const auto add_bar = [&](auto array, std::size_t bytes, std::size_t first, Bar bar) {
      add(array, first + in_doubles(bytes), of_register(layout.bar(asset, bar)));
    };
    const u32 start = asset * in_doubles(sizeof(AssetStart));
    add_bar(&Batch::header, offsetof(AssetStart, spot), start, Bar::spot);
    add_bar(&Batch::header, offsetof(AssetStart, log_spot), start, Bar::log_spot);
    add_bar(&Batch::header, offsetof(AssetStart, variance), start, Bar::variance);
    for (u32 other = 0; other <= asset; ++other) {
      add(&Batch::header, batch_.correlation_offset() + asset * (asset + 1) / 2 + other,
          of_register(layout.loading(asset, other)));
    }
    if (!batch_.assets[asset].jumps) continue;
    // These are the same in every step, so the first stands for all.
    add_bar(&Batch::rows, offsetof(JumpStep, mean), column + batch_.assets[asset].jumps_offset(), Bar::jump_mean);
    add_bar(&Batch::rows, offsetof(JumpStep, vol), column + batch_.assets[asset].jumps_offset(), Bar::jump_vol);
  }
}

void SetUpAdjoints::add_steps() {
  std::vector<u32> numbers;
  u32 column = 0;
  for (const AssetShape shape : batch_.assets) {
    for (const u32 number : step_numbers(shape)) numbers.push_back(column + number);
    column += shape.step_size();
  }
  for (std::size_t event = 0; event < batch_.events.size(); ++event) {
    for (const u32 number : sweep_.events[event].columns) numbers.push_back(batch_.events[event].columns + number);
  }
  for (u64 step = 0; step < batch_.steps(); ++step) {
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      add_rounded(&Batch::rows, step * batch_.row_size + numbers[i], (sweep_.layout.step_row(step) + i) * sweep_bins);
    }
  }
}

Blend SetUpAdjoints::mean_of(const Bins& sums) const {
  const Chunking& chunking = batch_.chunking;
  const double count = static_cast<double>(chunking.samples) * chunking.replicates;
  const std::vector<double> noise = chunking.replicates > 1
                                        ? noise_of_replicates(sums, chunking.samples, chunking.replicates)
                                        : noise_of_lanes(sums, chunking.samples, chunking.lane_samples);
  const double mean = std::accumulate(sums.begin(), sums.end(), 0.0) / count;
  Blend blend;
  blend.add(sweep_.unit / batch_.twins, mean, abs(mean), noise);
  return blend;
}

std::optional<Blend> SetUpAdjoints::along(const Batch& nudged, double step) const {
  Bins total = {};
  bool has_moved = false;
  for (const auto& [array, index, sums] : entries_) {
    const double slope = ((nudged.*array)[index] - (batch_.*array)[index]) / step;
    if (slope == 0 || !is_finite(slope)) continue;
    has_moved = true;
    for (u32 bin = 0; bin < sweep_bins; ++bin) total[bin] += slope * sums[bin];
  }
  return has_moved ? std::optional(mean_of(total)) : std::nullopt;
}

Blend SetUpAdjoints::of(u32 asset, Bar bar) const { return mean_of(of_register(sweep_.layout.bar(asset, bar))); }

}  // namespace lockstep
