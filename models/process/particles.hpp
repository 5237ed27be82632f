// The particle method for a leverage function (Guyon and Henry-Labordere 2012), as every backend runs it.
//
// Before each step, the mean of the variance given the price is fitted by least squares on hat functions of the log
// return. The leverage is the local vol over the root of that, and it then moves the particles. Their sums are
// integers, so the order of the particles does not matter. Prices are deflated: see local_vol_function.hpp.
#pragma once

#include "models/process/table_cells.hpp"

namespace lockstep {

inline constexpr u32 particle_tile = 256;  // antithetic pairs

inline constexpr u32 hat_intervals = 64;
inline constexpr u32 hats = hat_intervals + 1;
inline constexpr u32 hat_numbers = 2 * hats;  // of a step: see fit_hats

// Of the particles between two hats' peaks, each a share w of the way from one to the other, with a variance v.
enum ParticleSum : u32 { count_sum, share_sum, square_sum, variance_sum, product_sum, particle_sums };

inline constexpr u32 step_particle_sums = hat_intervals * particle_sums;

struct ParticleStep {
  double hat_offset, hat_scale;    // from the log return at the step's start to its position among the hats
  double node_offset, node_scale;  // likewise from the number of a table's node
  double mean;                     // of the variance at the start, exactly
  double slope, constant;          // from the variance at the start to the mean of its average over the step
  u64 vols;                        // where the local vols at the nodes start
};

// In units of 2^-32. So 2^22 particles cannot overflow.
struct ParticleAmounts {
  static constexpr double largest_variance = 256;

  u32 first_sum;
  i64 amounts[particle_sums];

  LOCKSTEP_INLINE ParticleAmounts(const ParticleStep& step, double log_return, double variance) {
    constexpr double shift = rounding_shift * 0x1p-32;
    const auto in_units = [](double x) { return static_cast<i64>(bits_of(x + shift) - constant_bits(shift)); };
    const double position = min(max(log_return * step.hat_scale + step.hat_offset, 0.0), hat_intervals - 0x1p-32);
    const auto interval = static_cast<u32>(position);
    const double share = position - interval;
    variance = min(variance, largest_variance);
    first_sum = interval * particle_sums;
    amounts[count_sum] = i64{1} << 32;
    amounts[share_sum] = in_units(share);
    amounts[square_sum] = in_units(share * share);
    amounts[variance_sum] = in_units(variance);
    amounts[product_sum] = in_units(share * variance);
  }
};

// Sets the mean at each hat of the variance's average over the step, and after those each hat's share of the particles.
// A penalty on the means' differences carries them across stretches with few particles.
LOCKSTEP_INLINE void fit_hats(const ParticleStep& step, const i64* sums, u32 particles, double* means) {
  const double penalty = particles * 0x1p-14;
  const double each = 1.0 / particles;
  const auto sum = [&](u32 interval, ParticleSum which) {
    return interval < hat_intervals ? static_cast<double>(sums[interval * particle_sums + which]) * 0x1p-32 : 0;
  };
  // The normal equations are tridiagonal. The interval before hat 0 wraps around to one that is not there.
  double ratios[hats];
  double floors[hats];
  double total = 0;
  double coupling = 0;
  for (u32 i = 0; i < hats; ++i) {
    const double links = i == 0 || i == hat_intervals ? 1 : 2;
    const double square = sum(i - 1, square_sum) + sum(i, count_sum) - 2 * sum(i, share_sum) + sum(i, square_sum);
    const double moment = sum(i - 1, product_sum) + sum(i, variance_sum) - sum(i, product_sum);
    const double weight = sum(i - 1, share_sum) + sum(i, count_sum) - sum(i, share_sum);
    const double inverse = 1 / (square + links * penalty - (i > 0 ? coupling * ratios[i - 1] : 0));
    means[i] = (moment - (i > 0 ? coupling * means[i - 1] : 0)) * inverse;
    coupling = sum(i, share_sum) - sum(i, square_sum) - penalty;
    ratios[i] = coupling * inverse;
    floors[i] = 0.25 * moment / (weight + penalty);  // where the mean falls steeply, the fit may overshoot
    total += sum(i, variance_sum);
    means[hats + i] = weight * each;
  }
  for (u32 i = hat_intervals; i-- > 0;) means[i] -= ratios[i] * means[i + 1];
  const double correction = step.mean * particles / max(total, 0x1p-32);  // of the sample's own error in the mean
  for (u32 i = 0; i < hats; ++i)
    means[i] = max(max(means[i], floors[i]) * correction, 1e-4 * step.mean) * step.slope + step.constant;
}

// Where a table's node lies among the hats.
struct NodeAmongHats {
  u32 left;
  double share;

  LOCKSTEP_INLINE NodeAmongHats(const ParticleStep& step, u32 node) {
    const double position = min(max(node * step.node_scale + step.node_offset, 0.0), hat_intervals - 0x1p-32);
    left = static_cast<u32>(position);
    share = position - left;
  }

  LOCKSTEP_INLINE double mean(const double* means) const {
    return means[left] + share * (means[left + 1] - means[left]);
  }
};

LOCKSTEP_INLINE double leverage_at(const ParticleStep& step, const double* vols, const double* means, u32 node) {
  return vols[step.vols + node] / sqrt(NodeAmongHats(step, node).mean(means));
}

// The nodes at a cell's two ends. The outer two cells are level.
LOCKSTEP_INLINE Pair<u32> nodes_of_cell(u32 cell) {
  return {cell > 0 ? cell - 1 : 0, cell + 1 < table_cells ? cell : cell - 1};
}

}  // namespace lockstep
