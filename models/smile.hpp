// The implied variance to one expiry, as a smooth function of the log of strike over forward.
#pragma once

#include <vector>

namespace lockstep {

// A natural cubic spline. Past its ends it goes on straight where it rises, and level where it would fall.
class Smile {
 public:
  struct Knot {
    double moneyness, variance;
  };
  struct Point {
    double variance, slope, curvature;
  };

  // At least one knot, in order of moneyness.
  explicit Smile(std::vector<Knot> knots = {{0, 0}});

  const std::vector<Knot>& knots() const { return knots_; }
  Point operator()(double moneyness) const;

 private:
  std::vector<Knot> knots_;
  std::vector<double> curvatures_;
};

}  // namespace lockstep
