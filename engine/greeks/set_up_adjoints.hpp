// The derivatives of a trade's value by the numbers of its batch, from a sweep's counters.
#pragma once

#include "engine/greeks/linear_combination.hpp"
#include "engine/plan/sweep.hpp"

namespace lockstep {

class SetUpAdjoints {
 public:
  // `batch` has the sweep of one trade. `slopes` has those of each of its assets' tables, or null. They must outlive
  // this, and so must the counters.
  SetUpAdjoints(const Batch& batch, std::span<const TableSlopes* const> slopes, std::span<const i64> counters,
                const InParallel& in_parallel);

  // The derivative along the way from this batch to one whose market was perturbed by `step`. There is none if the
  // perturbation changed nothing that the value depends on.
  std::optional<LinearCombination> along(const Batch& perturbed, std::span<const Diffusion* const> models,
                                         double step) const;

  // Likewise, for a perturbation that moves nothing but one asset's tables.
  std::optional<LinearCombination> along_tables(u32 asset, const Diffusion& perturbed, double step) const;

  LinearCombination by_parameter(u32 asset, u32 path_adjoint) const;
  std::vector<LinearCombination> by_knots(u32 asset) const;  // see TableAdjoints

 private:
  enum class Array { header, step_numbers, settlement_columns };

  struct Entry {
    Array array;
    std::size_t index;

    double number_in(const Batch& batch) const;
  };

  Binned of_register(u32 index) const;
  LinearCombination mean_of(const Binned& sums) const;
  void add(Array array, std::size_t index, const Binned& sums);
  void add_registers();
  void add_asset(const AssetLayout& asset);
  void add_steps();

  const Batch& batch_;
  const Sweep& sweep_;
  std::span<const i64> counters_;
  std::vector<Entry> entries_;
  std::vector<Binned> sums_;                            // for each entry; apart, since a perturbation reads few of them
  std::vector<std::unique_ptr<TableAdjoints>> tables_;  // of each asset, or null
};

}  // namespace lockstep
