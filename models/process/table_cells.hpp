// The form of a table by the price: cells in which a value is linear.
#pragma once

#include "numerics/single.hpp"

namespace lockstep {

inline constexpr u32 table_cells = 256;

// The numbers of a cell, given the values at its two ends.
LOCKSTEP_INLINE Pair<double> cell_between(double left, double right, u32 cell) {
  const double slope = right - left;
  return {right - slope * (cell + 0.5), slope};
}

template <class Real>
struct TableReading {
  Real u;  // the position, which lies in cell round(u)
  Real slope, value;
};

template <class Real>
LOCKSTEP_INLINE TableReading<Real> read_table(const double* cells, Real position) {
  const Real u = clamp_from_zero(position, table_cells - 1.0);
  const Pair<Real> cell = lookup_pair(cells, u + Format<Real>::rounding_shift);
  return {u, cell.second, fma(cell.second, u, cell.first)};
}

}  // namespace lockstep
