// Local volatility from an implied surface (Dupire 1994), as a table of slices in time.
#pragma once

#include "models/implied_surface.hpp"
#include "models/local_vol.hpp"

namespace lockstep {

class LocalVolTable {
 public:
  // The vol against y, the log of the deflated price, at the middle of a stretch of time.
  struct Slice {
    double end;
    double low;                 // the y of the first node
    double scale, offset;       // from y to the position among the cells
    std::vector<double> cells;  // see LocalVolStep
    double roughness;           // see below; from today to its end
  };

  explicit LocalVolTable(ImpliedSurface surface) : surface_(std::move(surface)) {}

  const ImpliedSurface& surface() const { return surface_; }

  // Its slices will have the cells of that table's, which must reach as far and outlive it. Their vols can then be
  // compared.
  void keep_mesh_of(const LocalVolTable& other) { mesh_ = &other; }

  // Makes the slices up to `time` that are not there yet, and returns their number. Each depends on the surface alone.
  std::size_t extend(double time);

  // Those made so far, up to the one that holds `time`.
  std::span<const Slice> until(double time) const;

  // The mean square of the vol's slope in y, integrated up to `time`. The bias of a step grows with it. A year of an
  // ordinary equity smile has about 1.
  double roughness(double time) const;

  static constexpr std::size_t slice_bytes = std::size_t{2} * LocalVolStep::cells * sizeof(double);

 private:
  ImpliedSurface surface_;
  std::vector<Slice> slices_;
  const LocalVolTable* mesh_ = nullptr;
};

}  // namespace lockstep
