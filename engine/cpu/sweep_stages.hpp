// The stages of an adjoint sweep, for any lane type.
#pragma once

#include "engine/cpu/stages.hpp"

namespace lockstep {

template <class Real>
struct SweepStagesFor {
  static constexpr u32 width = Lanes<Real>::width;

  static void narrow(const double* from, float* to, u64 count) {
    for (u64 i = 0; i < count; ++i) to[i] = static_cast<float>(from[i]);
  }

  static void widen(const float* from, double* to, u64 count) {
    for (u64 i = 0; i < count; ++i) to[i] = from[i];
  }

  static void add_product(const double* a, const double* b, double* sums, u32 lanes) {
    for (u32 i = 0; i < lanes; i += width)
      store(sums + i, fma(load<Real>(a + i), load<Real>(b + i), load<Real>(sums + i)));
  }

  // Of `count` lanes from `first` on, within one chunk.
  template <u32 count>
  static LOCKSTEP_INLINE void add_amounts(const i64* amounts, i64* row, u32 shared, u32 first) {
    if (shared == sweep_bins) {
      for (u64 i = 0; i < count; ++i) add_wrapping((row + first % sweep_bins)[i], amounts[i]);
      return;
    }
    i64 sum = 0;
    for (u32 i = 0; i < count; ++i) add_wrapping(sum, amounts[i]);
    add_wrapping(row[shared], sum);
  }

  static LOCKSTEP_INLINE void round_all(Real value, i64* amounts, u32& is_lost) {
    alignas(64) double values[width];
    const Pair<Real> checked = in_quanta(value);
    store(values, checked.first);
    if (any(checked.second == 1.0)) is_lost = 1;
    for (u32 i = 0; i < width; ++i) amounts[i] = nearest_integer(values[i]);
  }

  static void add_rounded(const double* values, Bins bins, u32 lanes) {
    for (u32 i = 0; i < lanes; i += width) {
      alignas(64) i64 amounts[width];
      round_all(load<Real>(values + i), amounts, *bins.is_lost);
      add_amounts<width>(amounts, bins.row, bins.shared, i);
    }
  }

  static void add_fixed(const double* values, Bins bins, u32 lanes) {
    for (u32 first = 0; first < lanes; first += width) {
      const Real value = load<Real>(values + first);
      if (!any(!(value == 0.0))) continue;
      if (any(!fits_fixed_sum(value))) *bins.is_lost = 1;
      alignas(64) i64 amounts[FixedSum::digits][width];
      for (u32 i = 0; i < width; ++i)
        FixedSum::split(values[first + i], [&](u32 digit, i64 amount) { amounts[digit][i] = amount; });
      for (u32 digit = 0; digit < FixedSum::digits; ++digit)
        add_amounts<width>(amounts[digit], bins.row + digit * sweep_bins, bins.shared, first);
    }
  }

  struct RowBars {
    double* first;
    u64 lanes;

    LOCKSTEP_INLINE Real get(Bar which) const { return load<Real>(first + static_cast<u32>(which) * lanes); }
    LOCKSTEP_INLINE void set(Bar which, Real value) const { store(first + static_cast<u32>(which) * lanes, value); }
    LOCKSTEP_INLINE void add(Bar which, Real value) const { set(which, get(which) + value); }
  };

  struct RowSums {
    const Retreat& given;
    u32 first;

    LOCKSTEP_INLINE void step(u32 number, Real value) const {
      alignas(64) i64 amounts[width];
      round_all(value, amounts, *given.sums.is_lost);
      add_amounts<width>(amounts, given.sums.row + number * sweep_bins, given.sums.shared, first);
    }

    LOCKSTEP_INLINE void cell(u64 table, Real u, Real level_bar, Real slope_bar) const {
      alignas(64) i64 amounts[2][width];
      alignas(64) double keys[width];
      round_all(level_bar, amounts[0], *given.sums.is_lost);
      round_all(slope_bar, amounts[1], *given.sums.is_lost);
      store(keys, u + rounding_shift);
      const u32 stride = given.sums.shared == sweep_bins ? 2 : 0;
      i64* bin = given.cells + table * sweep_bins + 2 * (stride != 0 ? first % sweep_bins : given.sums.shared);
      for (u32 i = 0; i < width; ++i, bin += stride) {
        i64* const pair = bin + u64{low_word(keys[i])} * 2 * sweep_bins;
        add_wrapping(pair[0], amounts[0][i]);
        add_wrapping(pair[1], amounts[1][i]);
      }
    }
  };

  static void retreat(const Retreat& given, u32 lanes) {
    constexpr decltype(&retreat) loops[] = {retreat_as<Diffusion::black_scholes>, retreat_as<Diffusion::local_vol>,
                                            retreat_as<Diffusion::heston>};
    loops[static_cast<u32>(given.shape.diffusion)](given, lanes);
  }

  template <Diffusion diffusion>
  static void retreat_as(const Retreat& given, u32 lanes) {
    AssetShape shape = given.shape;
    shape.diffusion = diffusion;  // so that the loop holds one model
    for (u32 i = 0; i < lanes; i += width) {
      const auto after = [&](u64 row) { return load<Real>(given.after + row * lanes + i); };
      const auto own = [&](u64 factor) { return load<Real>(given.own + factor * lanes + i); };
      alignas(64) double start[width];
      for (u32 k = 0; k < width; ++k) start[k] = given.before[(diffusion == Diffusion::heston ? lanes : 0) + i + k];
      const AssetPath<Real> end = {
          after(log_return_row), after(variance_row), 0.0, 0.0, after(bridge_variance_row), 0.0};
      store(given.shock_bars + i, lockstep::retreat(shape, given.step, given.slopes, given.tables, load<Real>(start),
                                                    end, load<Real>(given.shocks + i), own, given.has_bridge,
                                                    RowBars{given.bars + i, lanes}, RowSums{given, i}));
    }
  }

  static constexpr SweepStages table = {narrow, widen, retreat, add_product, add_rounded, add_fixed};
};

}  // namespace lockstep
