// The stages of an adjoint sweep, for any lane type.
#pragma once

#include "engine/cpu/stages.hpp"
#include "models/asset_adjoint.hpp"

namespace lockstep {

template <class Real>
struct SweepStagesFor {
  static constexpr u32 width = Lanes<Real>::width;

  static void narrow(const double* from, float* to, u64 count) {
    for (u64 i = 0; i < count; ++i) to[i] = static_cast<float>(from[i]);
  }

  template <class Number>
  static void pick(const Number* __restrict row, Picked paths, double* __restrict to) {
    if (paths.is_run) {
      for (u64 i = 0; i < paths.count; ++i) to[i] = (row + paths.columns[0])[i];
    } else {
      for (u64 i = 0; i < paths.count; ++i) to[i] = row[paths.columns[i]];
    }
  }

  static void add_product(const double* a, const double* b, double* sums, u32 lanes) {
    for (u32 i = 0; i < lanes; i += width)
      store(sums + i, fma(load<Real>(a + i), load<Real>(b + i), load<Real>(sums + i)));
  }

  // Of a lane type's paths from `first` on.
  static LOCKSTEP_INLINE void add_amounts(const i64* __restrict amounts, const Bins& bins, u64 row, u32 first) {
    i64* const sums = bins.row + row * sweep_bins;
    if (bins.shared != sweep_bins) {
      i64 sum = 0;
      for (u32 i = 0; i < width; ++i) add_wrapping(sum, amounts[i]);
      add_wrapping(sums[bins.shared], sum);
    } else if (bins.paths.is_run) {
      for (u64 i = 0; i < width; ++i) add_wrapping((sums + first % sweep_bins)[i], amounts[i]);
    } else {
      const u32* columns = bins.paths.columns + first;
      for (u64 i = 0; i < width; ++i) add_wrapping(sums[columns[i] % sweep_bins], amounts[i]);
    }
  }

  static LOCKSTEP_INLINE void round_all(Real value, i64* amounts, double* losses) {
    alignas(64) double values[width];
    const Pair<Real> checked = in_quanta(value);
    store(values, checked.first);
    if (any(checked.second == 1.0)) store(losses, load<Real>(losses) + checked.second);
    for (u32 i = 0; i < width; ++i) amounts[i] = nearest_integer(values[i]);
  }

  static void add_rounded(const double* values, const Bins& bins) {
    for (u32 i = 0; i < bins.paths.count; i += width) {
      alignas(64) i64 amounts[width];
      round_all(load<Real>(values + i), amounts, bins.losses + i);
      add_amounts(amounts, bins, 0, i);
    }
  }

  static void add_fixed(const double* values, const Bins& bins) {
    for (u32 first = 0; first < bins.paths.count; first += width) {
      const Real value = load<Real>(values + first);
      if (!any(!(value == 0.0))) continue;
      store(bins.losses + first, select(fits_fixed_sum(value), load<Real>(bins.losses + first), 1.0));
      alignas(64) i64 amounts[FixedSum::digits][width];
      for (u32 i = 0; i < width; ++i)
        FixedSum::split(values[first + i], [&](u32 digit, i64 amount) { amounts[digit][i] = amount; });
      for (u32 digit = 0; digit < FixedSum::digits; ++digit) add_amounts(amounts[digit], bins, digit, first);
    }
  }

  struct RowAdjoints {
    double* first;
    u64 lanes;

    LOCKSTEP_INLINE Real get(u32 which) const { return load<Real>(first + which * lanes); }
    LOCKSTEP_INLINE void set(u32 which, Real value) const { store(first + which * lanes, value); }
    LOCKSTEP_INLINE void add(u32 which, Real value) const { set(which, get(which) + value); }
  };

  struct RowSums {
    const ReverseStep& given;
    u32 first;

    LOCKSTEP_INLINE void number(u32 index, Real value) const {
      alignas(64) i64 amounts[width];
      round_all(value, amounts, given.sums.losses + first);
      add_amounts(amounts, given.sums, index, first);
    }

    LOCKSTEP_INLINE void cell(u64 table, Real u, Real level_bar, Real slope_bar) const {
      alignas(64) i64 amounts[2][width];
      alignas(64) double keys[width];
      round_all(level_bar, amounts[0], given.sums.losses + first);
      round_all(slope_bar, amounts[1], given.sums.losses + first);
      store(keys, u + rounding_shift);
      const u32 shared = given.sums.shared;
      const u32* columns = given.sums.paths.columns + first;
      i64* const cells = given.cells + table * sweep_bins;
      CellAddition* const waiting = given.waiting + first;
      for (u32 i = 0; i < width; ++i) {
        const u32 bin = shared == sweep_bins ? columns[i] % sweep_bins : shared;
        i64* const pair = cells + cell_counter(low_word(keys[i]), bin);
        __builtin_prefetch(pair, 1, 2);
        waiting[i].make();
        waiting[i] = {pair, {amounts[0][i], amounts[1][i]}};
      }
    }
  };

  // Each process has a loop of its own.
  template <u32 process = 0>
  static void reverse(const ReverseStep& task) {
    if (task.shape.process.index == process) return reverse_as<process>(task);
    if constexpr (process + 1 < Processes::size) reverse<process + 1>(task);
  }

  template <u32 process>
  [[gnu::noinline]] static void reverse_as(const ReverseStep& task) {
    constexpr u32 states = Processes::At<process>::dimensions.states;
    AssetShape shape = task.shape;
    shape.process = ProcessShape::of<Processes, process>();
    const u32 lanes = task.sums.paths.count;
    for (u32 i = 0; i < lanes; i += width) {
      const auto at = [&](const double* rows, u64 row) { return load<Real>(rows + row * lanes + i); };
      AssetPath<Real, states> before;
      AssetPath<Real, states> after;
      LOCKSTEP_UNROLL
      for (u32 k = 0; k <= states; ++k) {
        before[k] = at(task.before, k);
        after[k] = at(task.after, log_return_row + k);
      }
      after.bridge_variance = at(task.after, bridge_variance_row);
      const auto own = [&](u64 k) { return at(task.own, k); };
      const auto held_by_rate = [&](u64 rate) {
        return RowAdjoints{task.rate_adjoints + rate * AssetAdjoints{HullWhiteStep::dimensions}.size() * lanes + i,
                           lanes};
      };
      store(task.shock_adjoints + i,
            reverse_step<1U << process>(shape, task.step, before, after, at(task.shocks, 0), own, task.has_bridge,
                                        RowAdjoints{task.adjoints + i, lanes}, held_by_rate, RowSums{task, i}));
    }
  }

  static constexpr SweepStages table = {.narrow = narrow,
                                        .pick_floats = pick<float>,
                                        .pick_doubles = pick<double>,
                                        .reverse = reverse<>,
                                        .add_product = add_product,
                                        .add_rounded = add_rounded,
                                        .add_fixed = add_fixed};
};

}  // namespace lockstep
