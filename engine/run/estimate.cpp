// The error across samples, or across replicates.
#include "engine/run/estimate.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace lockstep {
namespace {

// The variance is settled once no chunk holds this much more of it than of the samples. For a rare call, about 100
// paths have then paid.
constexpr double largest_excess = 0.08;

// A spread below this share of the mean is rounding.
constexpr double rounding = 1e-13;

// From the sums over some batches and their sizes.
std::vector<double> noise_of(std::span<const double> sums, std::vector<double> counts) {
  std::erase(counts, 0);
  if (counts.size() < 2) return {};
  const double count = std::accumulate(counts.begin(), counts.end(), 0.0);
  const double mean = std::accumulate(sums.begin(), sums.end(), 0.0) / count;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    counts[i] = (sums[i] - counts[i] * mean) / count / sqrt(1 - counts[i] / count);
  }
  return counts;
}

}  // namespace

std::vector<double> noise_of_replicates(std::span<const double> sums, u64 samples, u32 replicates) {
  std::vector<double> counts(sums.size());
  for (u32 i = 0; i < replicates; ++i) counts[i % counts.size()] += static_cast<double>(samples);
  return noise_of(sums, std::move(counts));
}

std::vector<double> noise_of_lanes(std::span<const double> sums, u64 samples, u32 lane_samples) {
  const u64 whole_chunks = samples / (chunk_lanes * lane_samples);
  u64 rest = samples % (chunk_lanes * lane_samples);
  std::vector<double> counts;
  counts.reserve(chunk_lanes);
  while (counts.size() < chunk_lanes) {
    const u64 more = std::min<u64>(rest, lane_samples);
    counts.push_back(static_cast<double>(whole_chunks * lane_samples + more));
    rest -= more;
  }
  return noise_of(sums, std::move(counts));
}

Estimate estimate(std::span<const Tally> tallies, u64 samples, u32 lane_samples, double anchor) {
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
  const double mean = anchor + sum / count;
  const bool varies = sqrt(squares / count) > rounding * abs(mean);
  const double fair_share = chunk_lanes * lane_samples / count;
  const bool is_spread =
      std::bit_cast<double>(total.largest_squares) < (largest_excess + 1.5 * fair_share) * rounded(total.squares);
  return {.mean = mean,
          .error = sqrt(variance),
          .samples = samples,
          .paid = total.paid,
          .undefined_chunk = total.undefined_chunk,
          .varies = varies,
          .is_settled = varies && is_spread && variance > 0};
}

}  // namespace lockstep
