// Lagrange's interpolation of the third degree.
#pragma once

#include <array>

namespace lockstep {

// The weights of the cubic through four points.
inline std::array<double, 4> cubic_weights(const double* points, double x) {
  const auto weight = [&](int own, int a, int b, int c) {
    return (x - points[a]) * (x - points[b]) * (x - points[c]) /
           ((points[own] - points[a]) * (points[own] - points[b]) * (points[own] - points[c]));
  };
  return {weight(0, 1, 2, 3), weight(1, 0, 2, 3), weight(2, 0, 1, 3), weight(3, 0, 1, 2)};
}

}  // namespace lockstep
