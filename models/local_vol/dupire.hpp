// Local volatility from an implied surface (Dupire 1994), as a table of slices in time.
#pragma once

#include "models/common/implied_surface.hpp"
#include "models/local_vol/step.hpp"
#include "models/process/step_writer.hpp"

namespace lockstep {

class LocalVolTable {
 public:
  // The vol against y, the log of the deflated price, at the middle of a stretch of time.
  struct Slice {
    double start, end;
    std::size_t span;              // of the surface
    double forward, owed;          // the price is `owed` in dividends, plus a smooth part with this forward
    double low = 0;                // the y of the first node
    double scale = 0, offset = 0;  // from y to the position among the cells
    double roughness = 0;          // see below; from today to its end
  };

  // The derivatives of a node's vol by all that it is made from.
  struct NodeSlopes {
    double moneyness;       // at which it reads the span's smiles
    Smile::Point from, to;  // by those readings
    double forward, owed;
  };

  // Cell i runs from node i - 1 to node i, and node i stands at position i + 1/2. The outer two cells are level.
  static constexpr u32 nodes = LocalVolStep::cells - 1;

  explicit LocalVolTable(ImpliedSurface surface)
      : surface_(std::make_shared<const ImpliedSurface>(std::move(surface))) {}

  const ImpliedSurface& surface() const { return *surface_; }

  // It takes as many slices as that table has, with the same nodes and no cells. That table must outlive it.
  void outline_on(const LocalVolTable& other) {
    mesh_ = &other;
    slices_.clear();
    cells_.reset();
    if (!other.slices_.empty()) extend(other.slices_.back().end);
  }

  // Makes the slices up to `time` that are not there yet, and returns their number. Each depends on the surface alone.
  std::size_t extend(double time);

  // Gives cells to the slices from `first` on, which have none.
  void fill(std::size_t first);

  const std::vector<Slice>& slices() const { return slices_; }
  const SharedValues& cells() const { return cells_; }  // of each slice in turn: see LocalVolStep
  NodeSlopes slopes_at(const Slice& slice, u32 node) const;

  // The one that holds `time`, of those made so far from `first` on.
  u32 slice_at(double time, u32 first = 0) const;

  // The mean square of the vol's slope in y, integrated up to `time`. The bias of a step grows with it. A year of an
  // ordinary equity smile has about 1.
  double roughness(double time) const;

  static constexpr std::size_t slice_numbers = std::size_t{2} * LocalVolStep::cells;
  static constexpr std::size_t slice_bytes = slice_numbers * sizeof(double);

 private:
  // Copies of a table share these two.
  std::shared_ptr<const ImpliedSurface> surface_;
  SharedValues cells_;
  std::vector<Slice> slices_;
  const LocalVolTable* mesh_ = nullptr;
};

}  // namespace lockstep
