// Cholesky's method with a small ridge, on terms that are scaled to the same size.
#include "models/common/least_squares.hpp"

#include "models/common/eigen.hpp"

namespace lockstep {

struct GramFactor::Cholesky {
  Eigen::LDLT<Eigen::MatrixXd> ldlt;
};

GramFactor::GramFactor(const std::vector<double>& gram, std::size_t size) : scales_(size) {
  constexpr double ridge = 1e-11;
  const Eigen::Index rows = std::ssize(scales_);
  for (Eigen::Index i = 0; i < rows; ++i)
    scales_[i] = gram[i * rows + i] > 1e-10 ? 1 / std::sqrt(gram[i * rows + i]) : 0;
  Eigen::MatrixXd matrix(rows, rows);
  for (Eigen::Index i = 0; i < rows; ++i) {
    for (Eigen::Index j = 0; j < rows; ++j)
      matrix(i, j) = i == j ? 1 + ridge : gram[i * rows + j] * scales_[i] * scales_[j];
  }
  cholesky_ = std::make_shared<const Cholesky>(Cholesky{matrix.ldlt()});
}

std::vector<double> GramFactor::solve(std::span<const double> moments) const {
  Eigen::VectorXd right(std::ssize(scales_));
  for (Eigen::Index i = 0; i < right.size(); ++i) right[i] = moments[i] * scales_[i];
  const Eigen::VectorXd solution = cholesky_->ldlt.solve(right);
  std::vector<double> weights = scales_;
  for (Eigen::Index i = 0; i < right.size(); ++i) weights[i] *= solution[i];
  return weights;
}

}  // namespace lockstep
