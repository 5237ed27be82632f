// The stages that sum values, for any lane of doubles.
#pragma once

#include "engine/cpu/stages.hpp"
#include "engine/plan/regression.hpp"

namespace lockstep {

template <class Real>
struct SumStages {
  static constexpr u32 width = Lanes<Real>::width;

  // Returns 1 for each lane that paid.
  template <class Lane>
  static LOCKSTEP_INLINE Lane add_value(Lane value, double anchor, bool is_first, double* sums, u64 lanes) {
    Sums<Lane> lane;
    if (!is_first) lane = {load<Lane>(sums), load<Lane>(sums + lanes)};
    lane.add(value - anchor);
    store(sums, lane.deviations);
    store(sums + lanes, lane.squares);
    return select(value == 0.0, 0.0, 1.0);
  }

  static u32 accumulate(Operand values, bool sample_paths, double anchor, u32 valid, bool is_first, double* sums,
                        u32 lanes) {
    const auto add = [&](u32 i, const auto& value_at) {
      const auto value = sample_paths ? pair_mean(value_at(i), value_at(lanes + i)) : value_at(i);
      return add_value(value, anchor, is_first, sums + i, lanes);
    };
    u32 i = 0;
    Real counts = 0.0;
    for (; i + width <= valid; i += width) counts = counts + add(i, [&](u32 k) { return values.at<Real>(k); });
    alignas(64) double lane_counts[width];
    store(lane_counts, counts);
    double paid = tree_sum<width>(lane_counts);
    for (; i < valid; ++i) paid += add(i, [&](u32 k) { return values[k]; });
    for (; is_first && i < lanes; ++i) sums[i] = sums[lanes + i] = 0;
    return static_cast<u32>(paid);
  }

  // Spelt in vectors, since the compiler would otherwise unroll the halves into single additions.
  template <u32 count = chunk_lanes>
  static LOCKSTEP_INLINE double tree_sum(const double* values) {
    if constexpr (count == 1) {
      return values[0];
    } else if constexpr (count == 2) {
      return values[0] + values[1];
    } else {
      using Half [[gnu::vector_size(count / 2 * sizeof(double))]] = double;
      Half halves[2];
      __builtin_memcpy(halves, values, sizeof halves);
      const Half sum = halves[0] + halves[1];
      double halved[count / 2];
      __builtin_memcpy(halved, &sum, sizeof sum);
      return tree_sum<count / 2>(halved);
    }
  }

  static void bin(const double* sums, i64* bins, u32 lanes) {
    for (u32 first = 0; first < lanes; first += chunk_lanes) {
      for (u32 lane = 0; lane < chunk_lanes; ++lane) {
        FixedSum::split(sums[first + lane],
                        [&](u64 digit, i64 amount) { add_wrapping(bins[digit * chunk_lanes + lane], amount); });
      }
    }
  }

  // In the processor's own vectors, which need not be aligned.
  using Vector [[gnu::vector_size(__BIGGEST_ALIGNMENT__)]] = double;
  static constexpr u64 size = sizeof(Vector) / sizeof(double);

  LOCKSTEP_INLINE static Vector unaligned(const double* from) {
    Vector vector;
    __builtin_memcpy(&vector, from, sizeof vector);
    return vector;
  }

  static void convolve(const Convolution& task) {
    constexpr u64 vectors = 8;  // that stay in registers
    for (u64 first = 0; first < task.lanes; first += vectors * size) {
      Vector parts[vectors] = {};
      for (u64 tap = 0; tap < task.taps; ++tap) {
        const double* values = task.values + tap * task.stride + first;
        for (u64 k = 0; k < vectors; ++k) parts[k] += task.weights[tap] * unaligned(values + k * size);
      }
      for (u64 k = 0; k < vectors; ++k) {
        const Vector total = unaligned(task.sums + first + k * size) + parts[k];
        __builtin_memcpy(task.sums + first + k * size, &total, sizeof total);
      }
    }
  }

  template <u64 lanes>
  static void mix(const Convolution& task) {
    Vector ends[2][lanes / size] = {};
    for (u64 tap = 0; tap < task.taps; ++tap) {
      for (u64 k = 0; k < lanes / size; ++k) {
        const Vector values = unaligned(task.values + tap + k * size);
        ends[0][k] += task.weights[2 * tap] * values;
        ends[1][k] += task.weights[2 * tap + 1] * values;
      }
    }
    double sums[2][lanes];
    __builtin_memcpy(sums, ends, sizeof sums);
    for (u32 i = 0; i < lanes; ++i) task.sums[i] += sums[0][i] + (sums[1][i] - sums[0][i]) * (i * (1.0 / lanes));
  }

  static void convolve_mixed(const Convolution& task) { task.lanes == 8 ? mix<8>(task) : mix<16>(task); }

  static void add_products(Operand values, Operand factors, double* row) {
    for (u32 i = 0; i < tile_lanes; i += width)
      store(row + i, values.at<Real>(i) * factors.at<Real>(i) + load<Real>(row + i));
  }

  static void sum_chunks(Operand values, double* sums) {
    for (u32 chunk = 0; chunk < tile_chunks; ++chunk)
      sums[chunk] =
          values.index_mask != 0 ? tree_sum(values.values + u64{chunk} * chunk_lanes) : values[0] * chunk_lanes;
  }

  static void regress(const Operand* rows, u32 basis_size, i64* sums) {
    for (u32 i = 0; i < basis_size; ++i) {
      for (u32 j = i; j <= basis_size; ++j, sums += FixedSum::digits) {
        alignas(64) double lanes[chunk_lanes];
        for (u32 lane = 0; lane < chunk_lanes; lane += width) {
          store(lanes + lane, lane_product<Real>([&](u32 path) {
                  return Pair<Real>{rows[i].at<Real>(lane + path), rows[j].at<Real>(lane + path)};
                }));
        }
        FixedSum::split(tree_sum(lanes), [&](u32 digit, i64 amount) { add_wrapping(sums[digit], amount); });
      }
    }
  }
};

}  // namespace lockstep
