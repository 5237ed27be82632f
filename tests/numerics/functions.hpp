// The elementary functions by number, so that one test can run them all on any lane, a GPU's included.
#pragma once

#include "numerics/normal.hpp"
#include "numerics/sincos.hpp"

namespace lockstep::test {

enum class Function { exp, log, sin, cos, normal_cdf, normal_quantile, sqrt_moderate, exp_moderate };

template <class Real>
LOCKSTEP_INLINE Real evaluate(Function function, Real x) {
  switch (function) {
    case Function::exp: return exp(x);
    case Function::log: return log(x);
    case Function::sin: return sincos_turns(x).sin;
    case Function::cos: return sincos_turns(x).cos;
    case Function::normal_cdf: return normal_cdf(x);
    case Function::normal_quantile: return normal_quantile(x);
    case Function::exp_moderate: return exp_moderate(x);
    default: return sqrt_moderate(x);
  }
}

// In place, on one of the two lanes. `count` is a multiple of their widths.
template <class Double, class Float>
LOCKSTEP_INLINE void evaluate_all(Function function, bool in_single, double* values, u64 count) {
  for (u64 i = 0; i < count; i += in_single ? Lanes<Float>::width : Lanes<Double>::width) {
    if (in_single) {
      store(values + i, evaluate(function, load<Float>(values + i)));
    } else {
      store(values + i, evaluate(function, load<Double>(values + i)));
    }
  }
}

using EvaluateAll = void(Function function, bool in_single, double* values, u64 count);
EvaluateAll evaluate_avx2, evaluate_avx512, evaluate_neon;

}  // namespace lockstep::test
