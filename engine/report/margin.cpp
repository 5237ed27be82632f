// The width of a row's confidence interval.
#include <boost/math/distributions/students_t.hpp>

#include "lockstep/results.hpp"

namespace lockstep {

double Row::margin() const {
  return std_error *
         (replicates > 1 ? quantile(boost::math::students_t(static_cast<double>(replicates - 1)), 0.975) : 1.959964);
}

}  // namespace lockstep
