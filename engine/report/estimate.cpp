// The error across samples, or across replicates.
#include "engine/report/estimate.hpp"

#include <bit>

namespace lockstep {
namespace {

// The variance is settled once no chunk holds more than this share of it. For a rare call, about 100 paths have paid.
constexpr double largest_share = 0.1;

}  // namespace

Estimate estimate(std::span<const Tally> tallies, u64 samples, double anchor) {
  Tally total;
  for (const Tally& tally : tallies) total.add(tally);
  const auto replicates = static_cast<double>(tallies.size());
  const double count = static_cast<double>(samples) * replicates;
  const double sum = rounded(total.deviations);
  const double squares = max(fma(-sum / count, sum, rounded(total.squares)), 0.0);
  double variance = squares / (count - 1) / count;
  if (tallies.size() > 1) {
    variance = 0;
    for (const Tally& tally : tallies) {
      const double miss = rounded(tally.deviations) / static_cast<double>(samples) - sum / count;
      variance += miss * miss / (replicates - 1) / replicates;
    }
  }
  const bool is_spread = std::bit_cast<double>(total.largest_squares) < largest_share * rounded(total.squares);
  return {anchor + sum / count, sqrt(variance),           samples, total.paid, total.undefined_chunk,
          squares > 0,          is_spread && variance > 0};
}

}  // namespace lockstep
