// A local vol as the paths read it: slices in time, each with cells along the log of the price.
#pragma once

#include "models/common/local_vol_function.hpp"
#include "models/local_vol/rate_correction.hpp"
#include "models/local_vol/step.hpp"
#include "models/process/diffusion.hpp"

namespace lockstep {

// One of a slice's nodes, in deflated prices.
struct TableNode {
  // Cell i runs from node i - 1 to node i, and node i stands at position i + 1/2. The outer two cells are level.
  static constexpr u32 count = table_cells - 1;

  TableNode(const VolSlice& slice, u32 index)
      : TableNode(exp(slice.low + index / slice.scale), slice.forward, slice.owed) {}
  TableNode(double whole, double forward, double owed)
      : price(whole), smooth(max(price - owed, 1e-15 * price)), moneyness(log(smooth / forward)) {}

  // Of the whole price, given that of its smooth part.
  double vol(double smooth_vol) const { return min(smooth_vol * smooth / price, 10.0); }

  double price, smooth, moneyness;
};

using NodeAdjoints = std::array<Binned, TableNode::count>;

// Those of the values at a table's nodes, from those of its cells.
NodeAdjoints node_adjoints(const PlacedTable& placed, const TableSlopes::Sums& sums);

class LocalVolTable {
 public:
  static constexpr std::size_t slice_numbers = std::size_t{2} * table_cells;
  static constexpr std::size_t slice_bytes = slice_numbers * sizeof(double);

  explicit LocalVolTable(std::shared_ptr<const LocalVolFunction> function) : function_(std::move(function)) {}

  const LocalVolFunction& function() const { return *function_; }

  // It takes as many slices as that table has, with the same nodes and no cells. That table must outlive it.
  void outline_on(const LocalVolTable& other);

  // Its cells then allow for these, and it drops any slices that did not.
  void allow_for(const AssetRates& rates);

  // Makes the slices up to `time` that are not there yet, and returns their number. Each depends on the function and
  // rates alone.
  std::size_t extend(double time);

  // Gives cells to the slices from `first` on, which have none.
  void fill(std::size_t first);

  const std::vector<VolSlice>& slices() const { return slices_; }
  const SharedValues& cells() const { return cells_; }  // of each slice in turn: see LocalVolStep
  std::vector<double> node_vols(const VolSlice& slice) const;
  std::vector<double> vols_at(double time, std::span<const double> deflated_prices) const;

  // The one that holds `time`, of those made so far from `first` on.
  u32 slice_at(double time, u32 first = 0) const;

  // A trade's steps end at the expiries, and follow the smile. See Diffusion.
  void add_knots(std::vector<double>& knots) const;
  void add_steps(const GridRequest& request, std::span<const double> knots, std::span<double> steps) const;

 private:
  // The mean square of the vol's slope in y, integrated up to `time`. The bias of a step grows with it. A year of an
  // ordinary equity smile has about 1.
  double roughness(double time, u32 index) const;  // of the slice that holds it

  // Copies of a table share these two.
  std::shared_ptr<const LocalVolFunction> function_;
  SharedValues cells_;
  std::vector<VolSlice> slices_;
  std::optional<RateCorrection> correction_;  // at the end of the last slice with cells
  const LocalVolTable* mesh_ = nullptr;
};

}  // namespace lockstep
