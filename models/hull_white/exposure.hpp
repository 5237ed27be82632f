// B: by how much the log of a bond falls as the short rate rises.
#pragma once

#include "numerics/exp.hpp"

namespace lockstep {

// (1 - exp(-reversion life)) / reversion, for a reversion of any sign. Near 0 that would cancel, so a series takes
// over.
inline double bond_exposure(double reversion, double life) {
  const double x = reversion * life;
  if (abs(x) > 0.25) return (1 - exp(-x)) / reversion;
  double series = 1;
  for (int order = abs(x) < 1e-3 ? 5 : 13; order > 1; --order) series = 1 - series * (x / order);
  return life * series;
}

}  // namespace lockstep
