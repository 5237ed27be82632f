// Solves one regression whose functions come in layers, and finds how its weights vary with the training paths.
#pragma once

#include "engine/exposure/path_point.hpp"
#include "engine/exposure/pilot.hpp"
#include "engine/plan/row_products.hpp"

namespace lockstep {

// Sums over the training paths.
struct FitSquares {
  double errors = 0;  // an estimate
  double values = 0;
};

struct LayeredFit {
  // The row after the last layer's is the target. `pilot` has the same rows on the first of the training paths.
  LayeredFit(const RowProducts& products, std::span<const u32> layers, std::span<const PilotRow> pilot,
             double paths_per_pilot_path);

  std::vector<double> weights;  // of the first rows
  // Each is how other training paths might have moved those. All fits on the same paths move together, as they would.
  std::array<std::vector<double>, refits> moves;
  FitSquares squares;
};

}  // namespace lockstep
