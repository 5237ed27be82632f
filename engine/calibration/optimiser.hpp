// Nonlinear least squares, and how its solution follows a change of the problem.
#pragma once

#include <functional>
#include <span>
#include <vector>

namespace lockstep {

// Residuals at a point, and their derivatives.
struct Linearisation {
  std::vector<double> residuals;  // at least one for each unknown
  std::vector<double> jacobian;   // a row for each

  std::size_t unknowns() const { return jacobian.size() / residuals.size(); }
  const double* row(std::size_t residual) const { return &jacobian[residual * unknowns()]; }

  // Adds a residual, and returns its row, which is 0. That lasts until the next is added.
  double* add(double residual, std::size_t unknowns);

  double cost() const;                   // half the sum of their squares
  std::vector<double> gradient() const;  // of that
};

using LeastSquares = std::function<Linearisation(std::span<const double> point)>;

struct Effort {
  double tolerance;  // it stops once the cost falls by less than this share
  int evaluations;   // or after so many
};

// Levenberg and Marquardt's method, from `point` on. A step of 1 in an unknown should be a large one. Returns the cost.
double minimise(const LeastSquares& problem, std::vector<double>& point, Effort effort);

// The cost's whole Hessian at a minimum. Without its terms in the residuals, as Gauss and Newton have it, risk to the
// quotes of a model that fits them loosely can have the wrong sign.
class Curvature {
 public:
  static constexpr double step = 1e-4;

  // It evaluates the problem at the point, and then a step up and a step down in each unknown in turn.
  Curvature(const LeastSquares& problem, std::span<const double> point);

  const Linearisation& at_minimum() const { return at_minimum_; }

  // How the minimum moves if the gradient changes by this much.
  std::vector<double> response(std::span<const double> change) const;
  // Likewise if the problem becomes this one at the same point.
  std::vector<double> response(const Linearisation& perturbed) const;

 private:
  Linearisation at_minimum_;
  std::vector<double> gradient_, inverse_;
};

double dot(std::span<const double> a, const double* b);

}  // namespace lockstep
