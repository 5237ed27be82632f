// Reads the sums of a regression's products, and solves for its weights.
#pragma once

#include <span>

#include "engine/plan/regression.hpp"
#include "models/common/least_squares.hpp"

namespace lockstep {

inline constexpr double paths_per_function = 24;  // with fewer, the last basis functions are left out

struct RowProducts {
  std::span<const i64> sums;
  u32 last_row;  // it has no product with itself

  static u32 words(u32 last_row) { return product_count(last_row) * FixedSum::digits; }

  // j is at least i.
  double of(u32 i, u32 j) const {
    return FixedSum::value(&sums[u64{product_place(last_row, i, j)} * FixedSum::digits]);
  }

  GramFactor gram_factor(u32 rows) const {  // of the first ones
    std::vector<double> gram(std::size_t{rows} * rows);
    for (u32 i = 0; i < rows; ++i) {
      for (u32 j = i; j < rows; ++j) gram[i * rows + j] = gram[j * rows + i] = of(i, j);
    }
    return {gram, rows};
  }

  // The weights of the first rows that come closest to a later one.
  std::vector<double> fit(u32 rows, u32 target) const {
    std::vector<double> moments(rows);
    for (u32 i = 0; i < rows; ++i) moments[i] = of(i, target);
    std::vector<double> weights = gram_factor(rows).solve(moments);
    for (double& weight : weights) weight = is_finite(weight) ? weight : 0;
    return weights;
  }
};

}  // namespace lockstep
