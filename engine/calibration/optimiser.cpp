// Drives Eigen's port of MINPACK, which takes only exactly rounded operations.
#include "engine/calibration/optimiser.hpp"

#include <algorithm>
#include <numeric>

#include "models/common/eigen.hpp"

#include <unsupported/Eigen/NonLinearOptimization>

namespace lockstep {
namespace {

using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// Its unknowns are the moves from the start. MINPACK asks for a Jacobian where it last asked for residuals.
class MinpackProblem {
 public:
  MinpackProblem(const LeastSquares& problem, std::span<const double> start)
      : problem_(problem),
        start_(start),
        last_moves_(Eigen::VectorXd::Zero(std::ssize(start))),
        last_(problem(start)) {}

  int values() const { return static_cast<int>(last_.residuals.size()); }

  int operator()(const Eigen::VectorXd& moves, Eigen::VectorXd& residuals) {
    residuals = Eigen::Map<const Eigen::VectorXd>(at(moves).residuals.data(), residuals.size());
    if (!residuals.allFinite()) residuals.setConstant(1e100);
    return 0;
  }

  int df(const Eigen::VectorXd& moves, Eigen::MatrixXd& jacobian) {
    jacobian = Eigen::Map<const RowMajor>(at(moves).jacobian.data(), jacobian.rows(), jacobian.cols());
    return jacobian.allFinite() ? 0 : -1;
  }

  std::vector<double> point(const Eigen::VectorXd& moves) const {
    std::vector<double> sums(start_.size());
    std::transform(start_.begin(), start_.end(), moves.data(), sums.begin(), std::plus());
    return sums;
  }

 private:
  const Linearisation& at(const Eigen::VectorXd& moves) {
    if (moves != last_moves_) last_ = problem_(point(last_moves_ = moves));
    return last_;
  }

  const LeastSquares& problem_;
  std::span<const double> start_;
  Eigen::VectorXd last_moves_;
  Linearisation last_;
};

}  // namespace

double dot(std::span<const double> a, const double* b) { return std::inner_product(a.begin(), a.end(), b, 0.0); }

double* Linearisation::add(double residual, std::size_t unknowns) {
  residuals.push_back(residual);
  jacobian.resize(jacobian.size() + unknowns);
  return jacobian.data() + jacobian.size() - unknowns;
}

double Linearisation::cost() const { return dot(residuals, residuals.data()) / 2; }

std::vector<double> Linearisation::gradient() const {
  std::vector<double> sums(unknowns());
  for (std::size_t i = 0; i < residuals.size(); ++i) {
    for (std::size_t j = 0; j < sums.size(); ++j) sums[j] += residuals[i] * jacobian[i * sums.size() + j];
  }
  return sums;
}

double minimise(const LeastSquares& problem, std::vector<double>& point, Effort effort) {
  MinpackProblem functor(problem, point);
  Eigen::LevenbergMarquardt<MinpackProblem> method(functor);
  method.parameters.factor = 1;
  method.parameters.ftol = effort.tolerance;
  method.parameters.xtol = 1e-9;
  method.parameters.maxfev = effort.evaluations;
  method.useExternalScaling = true;
  method.diag = Eigen::VectorXd::Ones(std::ssize(point));
  Eigen::VectorXd moves = Eigen::VectorXd::Zero(std::ssize(point));
  // Where the quotes can be met exactly, the cost is all rounding, and would never settle.
  constexpr double least_step = 1e-8;
  auto status = method.minimizeInit(moves);
  while (status == Eigen::LevenbergMarquardtSpace::NotStarted || status == Eigen::LevenbergMarquardtSpace::Running) {
    const Eigen::VectorXd before = moves;
    status = method.minimizeOneStep(moves);
    if ((moves - before).norm() < least_step) break;
  }
  point = functor.point(moves);
  return method.fnorm * method.fnorm / 2;
}

Curvature::Curvature(const LeastSquares& problem, std::span<const double> point)
    : at_minimum_(problem(point)), gradient_(at_minimum_.gradient()), inverse_(point.size() * point.size()) {
  const Eigen::Index size = std::ssize(point);
  Eigen::MatrixXd hessian(size, size);
  const auto gradient_with = [&](std::vector<double> residuals, const Linearisation& slopes) {
    return Linearisation{std::move(residuals), slopes.jacobian}.gradient();
  };
  std::vector<double> column(at_minimum_.residuals.size());
  for (Eigen::Index j = 0; j < size; ++j) {
    const auto moved = [&](double by) {
      std::vector<double> other(point.begin(), point.end());
      other[j] += by;
      return gradient_with(at_minimum_.residuals, problem(other));
    };
    const std::vector<double> up = moved(step);
    const std::vector<double> down = moved(-step);
    for (std::size_t i = 0; i < column.size(); ++i) column[i] = at_minimum_.row(i)[j];
    const std::vector<double> first_order = gradient_with(column, at_minimum_);
    for (Eigen::Index k = 0; k < size; ++k) hessian(k, j) = first_order[k] + (up[k] - down[k]) / (2 * step);
  }
  const Eigen::LDLT<Eigen::MatrixXd> factors(Eigen::MatrixXd((hessian + hessian.transpose()) / 2));
  for (Eigen::Index j = 0; j < size; ++j) {
    const Eigen::VectorXd unit = Eigen::VectorXd::Unit(size, j);
    const Eigen::VectorXd solution = factors.solve(unit);
    std::copy_n(solution.data(), size, &inverse_[j * size]);
  }
}

std::vector<double> Curvature::response(std::span<const double> change) const {
  std::vector<double> moves(change.size());
  for (std::size_t j = 0; j < moves.size(); ++j) moves[j] = -dot(change, &inverse_[j * moves.size()]);
  return moves;
}

std::vector<double> Curvature::response(const Linearisation& perturbed) const {
  std::vector<double> change = perturbed.gradient();
  std::ranges::transform(change, gradient_, change.begin(), std::minus());
  return response(change);
}

}  // namespace lockstep
