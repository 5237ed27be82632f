// The width of a row's confidence interval.
#include "lockstep/results.hpp"

namespace lockstep {

// Student's quantile by its expansion in the degrees of freedom, which is within 0.15% from three of them on.
double Row::margin() const {
  if (replicates == 2 || replicates == 3) return std_error * (replicates == 2 ? 12.7062 : 4.30265);
  const double x = replicates > 1 ? 1 / static_cast<double>(replicates - 1) : 0;
  return std_error * (1.959964 + x * (2.372272 + x * (2.822499 + x * (2.555850 + x * 1.589534))));
}

}  // namespace lockstep
