// Takes the adjoints of a fitted local vol's nodes back to its knots.
#pragma once

#include <map>

#include "models/common/fitted_vol.hpp"
#include "models/local_vol/table.hpp"

namespace lockstep {

class KnotAdjoints {
 public:
  // Both must outlive it.
  KnotAdjoints(const LocalVolTable& table, const FittedVol& fitted) : table_(table), fitted_(fitted) {}

  // Those of the vols at a slice's nodes, to be added to.
  NodeAdjoints& of_slice(u32 slice) { return slices_[slice]; }

  // `perturbed` is outlined on the table, and has the same knots. So only cash dividends can have moved its nodes.
  void add_along(const LocalVolTable& perturbed, ChainRule& chain) const;

  // By the log of each knot's vol, span by span, as far as the slices reach.
  std::vector<Binned> by_knots() const;

 private:
  const LocalVolTable& table_;
  const FittedVol& fitted_;
  std::map<u32, NodeAdjoints> slices_;
};

}  // namespace lockstep
