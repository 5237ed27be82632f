// Factors a correlation matrix, and finds the nearest one to a matrix that is not.
#pragma once

#include <vector>

namespace lockstep {

struct CorrelationFactor {
  std::vector<double> rows;      // lower triangular and packed by rows; empty if there is none
  double lowest_eigenvalue = 0;  // if the matrix is not positive semi-definite
  double largest_repair = 0;     // of any entry
};

// `matrix` is size x size and symmetric, with a unit diagonal. It may be singular.
CorrelationFactor factor_correlation(const std::vector<double>& matrix, std::size_t size, bool repair);

// The standard deviation of the sum of correlated normals, each times its exposure. `factor` is
// CorrelationFactor::rows.
double deviation_of_sum(const std::vector<double>& exposures, const std::vector<double>& factor);

// The entry of the matrix that was factored, which may be a repaired one.
double correlation_between(std::size_t a, std::size_t b, const std::vector<double>& factor);

// The standard deviation of one of them, given all the others.
double deviation_given_others(std::size_t index, std::size_t size, const std::vector<double>& factor);

}  // namespace lockstep
