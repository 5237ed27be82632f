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

LinearCombination BinnedSums::mean(u32 first_word) const {
  const auto part_of = [&](const i64* digits) { return FixedSum::value(digits) / paths_ * unit_; };
  const i64* const bins = &sums_.words[first_word];
  std::array<i64, FixedSum::digits> total{};
  for (u32 word = 0; word < binned_words; ++word) add_wrapping(total.at(word % FixedSum::digits), bins[word]);
  const double whole = part_of(total.data());
  std::vector<double> noise(are_random_ ? bin_shares_.size() : 0);
  const auto count = static_cast<double>(noise.size());
  for (std::size_t bin = 0; bin < noise.size(); ++bin)
    noise[bin] = (part_of(bins + bin * FixedSum::digits) - bin_shares_[bin] * whole) * sqrt(count / (count - 1));
  LinearCombination estimate;
  estimate.add(1, whole, 0, noise);
  return estimate;
}

std::vector<Figure> BinnedSums::quantiles(std::size_t row, std::span<const double> levels) const {
  constexpr double reach = 2;  // in standard deviations of the rank
  const QuantileCounts& counts = sums_.counts[row];
  std::vector<Figure> figures;
  for (const double level : levels) {
    const double above = (1 - level) * paths_;
    const double spread = sqrt(level * above);
    const double nearest = max(above - reach * spread, 0.0);
    const double furthest = above + reach * spread;
    const double slope = (counts.value_below(nearest) - counts.value_below(furthest)) / (furthest - nearest);
    figures.push_back({counts.value_below(above) * unit_, slope * spread * unit_});
  }
  return figures;
}

}  // namespace lockstep
