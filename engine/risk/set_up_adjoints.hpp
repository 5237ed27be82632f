// The derivatives of a trade's value by the numbers of its batch, from a sweep's counters.
#pragma once

#include "engine/plan/sweep.hpp"
#include "engine/risk/blend.hpp"

namespace lockstep {

class SetUpAdjoints {
 public:
  // `batch` has the sweep, and must outlive this.
  SetUpAdjoints(const Batch& batch, std::span<const i64> counters);

  // The derivative along the way from this batch to one whose market was nudged by `step`. There is none if the nudge
  // changed nothing that the value depends on.
  std::optional<Blend> along(const Batch& nudged, double step) const;

  Blend of(u32 asset, Bar bar) const;

 private:
  using Bins = std::array<double, sweep_bins>;

  struct Entry {
    std::vector<double> Batch::*array;
    std::size_t index;
    Bins sums;
  };

  Bins of_register(u32 index) const;
  Blend mean_of(const Bins& sums) const;
  void add(std::vector<double> Batch::*array, std::size_t index, const Bins& sums);
  void add_rounded(std::vector<double> Batch::*array, std::size_t index, u64 first_counter, u32 stride = 1);
  void add_registers();
  void add_steps();

  const Batch& batch_;
  const Sweep& sweep_;
  std::span<const i64> counters_;
  std::vector<Entry> entries_;
};

}  // namespace lockstep
