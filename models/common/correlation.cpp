// Cholesky where it works, eigenvalues where it does not, and Higham's alternating projections.
#include "models/common/correlation.hpp"

#include "models/common/eigen.hpp"
#include "numerics/triangle.hpp"

namespace lockstep {
namespace {

using Matrix = Eigen::MatrixXd;
using Spectrum = Eigen::SelfAdjointEigenSolver<Matrix>;

// An eigenvalue within this of 0 is rounding. A matrix may have one below 0 by this times its size.
constexpr double tolerance = 1e-10;

// B with B B' the nearest positive semi-definite matrix.
Matrix positive_root(const Spectrum& spectrum) {
  const auto root = [](double value) { return value > tolerance ? std::sqrt(value) : 0.0; };
  return spectrum.eigenvectors() * spectrum.eigenvalues().unaryExpr(root).asDiagonal();
}

// Higham 2002, "Computing the nearest correlation matrix", algorithm 3.3. Returns a root of it.
Matrix nearest_root(const Matrix& matrix) {
  Matrix shifted = matrix;  // with Dykstra's correction, only the diagonal ever changes
  Matrix root;
  for (int round = 0; round < 1000; ++round) {
    root = positive_root(Spectrum(shifted));
    const Eigen::VectorXd shortfall = 1 - root.rowwise().squaredNorm().array();
    if (shortfall.cwiseAbs().maxCoeff() < 1e-9) break;
    shifted.diagonal() += shortfall;
  }
  return root;
}

// The lower-triangular L with L L' = B B', scaled to a unit diagonal.
Matrix triangular(const Matrix& root) {
  Matrix lower = Eigen::HouseholderQR<Matrix>(root.transpose()).matrixQR().triangularView<Eigen::Upper>().transpose();
  for (Eigen::Index i = 0; i < lower.cols(); ++i) {
    if (lower(i, i) < 0) lower.col(i) *= -1;
  }
  return lower.rowwise().normalized();
}

}  // namespace

CorrelationFactor factor_correlation(const std::vector<double>& matrix, std::size_t size, bool repair) {
  const auto n = static_cast<Eigen::Index>(size);
  const Matrix given = Eigen::Map<const Matrix>(matrix.data(), n, n);
  CorrelationFactor factor;
  Matrix lower;
  if (const Eigen::LLT<Matrix> cholesky(given); cholesky.info() == Eigen::Success) {
    lower = cholesky.matrixL();
  } else if (const Spectrum spectrum(given); spectrum.eigenvalues()[0] >= -tolerance * static_cast<double>(size)) {
    lower = triangular(positive_root(spectrum));
  } else {
    factor.lowest_eigenvalue = spectrum.eigenvalues()[0];
    if (!repair) return factor;
    lower = triangular(nearest_root(given));
    factor.largest_repair = (lower.lazyProduct(lower.transpose()) - given).cwiseAbs().maxCoeff();
  }
  for (Eigen::Index i = 0; i < n; ++i) {
    for (Eigen::Index j = 0; j <= i; ++j) factor.rows.push_back(lower(i, j));
  }
  return factor;
}

double deviation_of_sum(const std::vector<double>& exposures, const std::vector<double>& factor) {
  std::vector<double> loadings(exposures.size());
  for (std::size_t i = 0; i < exposures.size(); ++i) {
    for (std::size_t k = 0; k <= i && exposures[i] != 0; ++k) loadings[k] += exposures[i] * factor[triangle_row(i) + k];
  }
  double variance = 0;
  for (const double loading : loadings) variance += loading * loading;
  return std::sqrt(variance);
}

double correlation_between(std::size_t a, std::size_t b, const std::vector<double>& factor) {
  if (a == b) return 1;
  double sum = 0;
  for (std::size_t k = 0; k <= std::min(a, b); ++k) sum += factor[triangle_row(a) + k] * factor[triangle_row(b) + k];
  return sum;
}

// One over the length of that column of the factor's inverse.
double deviation_given_others(std::size_t index, std::size_t size, const std::vector<double>& factor) {
  std::vector<double> column(size);
  double squares = 0;
  for (std::size_t i = index; i < size; ++i) {
    const double* row = &factor[triangle_row(i)];
    double rest = i == index ? 1 : 0;
    for (std::size_t k = index; k < i; ++k) rest -= row[k] * column[k];
    column[i] = rest / std::max(row[i], 1e-6);
    squares += column[i] * column[i];
  }
  return 1 / std::sqrt(squares);
}

}  // namespace lockstep
