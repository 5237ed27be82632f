// The elementary functions by number, so that one test can run them all on any lane, a GPU's included.
#pragma once

#include "numerics/normal.hpp"
#include "numerics/sincos.hpp"

namespace lockstep::test {

enum class Function { exp, log, sin, cos, normal_cdf, normal_quantile, sqrt_moderate };

template <class Real>
LOCKSTEP_INLINE Real evaluate(Function function, Real x) {
  switch (function) {
    case Function::exp: return exp(x);
    case Function::log: return log(x);
    case Function::sin: return sincos_turns(x).sin;
    case Function::cos: return sincos_turns(x).cos;
    case Function::normal_cdf: return normal_cdf(x);
    case Function::normal_quantile: return normal_quantile(x);
    default: return sqrt_moderate(x);
  }
}

// In place. `count` is a multiple of 32.
template <class Real>
LOCKSTEP_INLINE void evaluate_all(Function function, double* values, u64 count) {
  for (u64 i = 0; i < count; i += Lanes<Real>::width) store(values + i, evaluate(function, load<Real>(values + i)));
}

void evaluate_avx2(Function function, double* values, u64 count);
void evaluate_avx512(Function function, double* values, u64 count);

}  // namespace lockstep::test
