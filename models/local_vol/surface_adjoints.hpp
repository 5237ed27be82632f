// Takes the adjoints of a local-vol table's cells back through Dupire's formula, so that a perturbation needs no new
// table.
#pragma once

#include "models/local_vol/dupire.hpp"
#include "models/process/diffusion.hpp"

namespace lockstep {

// Between two knots a smile is a cubic, and so is its change under a perturbation. These are its value and three
// derivatives at a point.
using Cubic = std::array<double, 4>;

// Of a span's two smiles, one for each stretch between or beyond the knots.
using SpanCubics = std::array<std::vector<Cubic>, 2>;

// Those of a perturbed surface at the table's own points, for the spans that the table reaches. A smile that has not
// moved has none.
std::vector<SpanCubics> moved_cubics(const LocalVolTable& table, const DupireVol& dupire, const DupireVol& perturbed);

// `dupire` is the table's function. Both must outlive the result.
std::unique_ptr<TableSlopes> surface_slopes(const LocalVolTable& table, const DupireVol& dupire,
                                            const InParallel& in_parallel);

}  // namespace lockstep
