// A mean's error comes from how its bins differ, and a quantile's from the binomial spread of its rank.
#include "engine/analyses/binned_sums.hpp"

namespace lockstep {

BinnedSums::BinnedSums(const PanelTask& task, const PanelSums& sums, double unit)
    : sums_(sums),
      unit_(unit),
      are_random_(task.batch != nullptr),
      paths_(static_cast<double>(task.tiles() * task.panels() * tile_lanes)) {
  // Chunks, or the tiles of replicates, take the bins in turn.
  const Chunking chunking = task.chunking();
  const u64 turns = chunking.replicates > 1 ? chunking.replicates : task.tiles() * tile_chunks;
  for (u64 bin = 0; bin < std::min<u64>(turns, path_bins); ++bin)
    bin_shares_.push_back(static_cast<double>(divide_up(turns - bin, path_bins)) / static_cast<double>(turns));
}

double BinnedSums::value(u32 first_word) const {
  std::array<i64, FixedSum::digits> total{};
  for (u32 word = 0; word < binned_words; ++word)
    add_wrapping(total.at(word % FixedSum::digits), sums_.words[first_word + word]);
  return part_of(total.data());
}

LinearCombination BinnedSums::mean(u32 first_word, std::span<const double> more_noise) const {
  const i64* const bins = &sums_.words[first_word];
  const double whole = value(first_word);
  std::vector<double> noise(are_random_ ? bin_shares_.size() : 0);
  const auto count = static_cast<double>(noise.size());
  for (std::size_t bin = 0; bin < noise.size(); ++bin)
    noise[bin] = (part_of(bins + bin * FixedSum::digits) - bin_shares_[bin] * whole) * sqrt(count / (count - 1));
  noise.insert(noise.end(), more_noise.begin(), more_noise.end());
  LinearCombination estimate;
  estimate.add(1, whole, 0, noise);
  return estimate;
}

Figure BinnedSums::quantile(std::size_t row, double level) const {
  constexpr double reach = 2;  // in standard deviations of the rank
  const QuantileCounts& counts = sums_.counts[row];
  const double above = (1 - level) * paths_;
  const double spread = sqrt(level * above);
  const double nearest = max(above - reach * spread, 0.0);
  const double furthest = above + reach * spread;
  const double slope = (counts.value_below(nearest) - counts.value_below(furthest)) / (furthest - nearest);
  return {counts.value_below(above) * unit_, slope * spread * unit_};
}

}  // namespace lockstep
