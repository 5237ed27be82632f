// The local vol of an implied surface (Dupire 1994).
#pragma once

#include "models/common/implied_surface.hpp"
#include "models/local_vol/table.hpp"

namespace lockstep {

class DupireVol final : public LocalVolFunction {
 public:
  // The derivatives of a node's vol by all that it is made from.
  struct NodeSlopes {
    double moneyness;       // at which it reads the span's smiles
    Smile::Point from, to;  // by those readings
    double forward, owed;
  };

  explicit DupireVol(ImpliedSurface given);

  double slices_per_span() const override { return 8; }
  double variance_clock(double time) const override;
  double reach(const VolSlice& slice, double side) const override;
  Reading at(const VolSlice& slice, double moneyness) const override;  // at the slice's middle

  NodeSlopes slopes_at(const VolSlice& slice, u32 node) const;

  ImpliedSurface surface;
};

}  // namespace lockstep
