// Seeded arguments that cover each function's range, and a comparison of results with the scalar lane's.
#pragma once

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

#include "tests/numerics/functions.hpp"

namespace lockstep::test {

inline constexpr std::array all_functions = {Function::exp,           Function::log,         Function::sin,
                                             Function::cos,           Function::normal_cdf,  Function::normal_quantile,
                                             Function::sqrt_moderate, Function::exp_moderate};

inline double evaluate(Function function, bool in_single, double x) {
  evaluate_all<double, Single>(function, in_single, &x, 1);
  return x;
}

inline std::vector<double> arguments(Function function, bool in_single, std::size_t count = 1 << 19) {
  const double range = in_single ? 0.14 : 1;  // of the exponent
  std::mt19937_64 random(static_cast<u64>(function));
  const auto between = [&](double a, double b) { return a + (b - a) * 0x1p-64 * static_cast<double>(random()); };
  std::vector<double> values = {0, 1, 0.25, 0.5, 0.75, 0x1.fffffffffffffp-1, 0x1.0000000000001p0};
  if (function != Function::sqrt_moderate && function != Function::exp_moderate) {
    for (const double x : {0.0, 1.0, 0x1p-1074, 0x1p-1022, 0x1p-149, 0x1p-126, 88.72, 88.73, 103.9, 104.0, 709.78,
                           709.79, 745.13, 745.14, 38.5, 0x1p52, largest_double, infinity(), not_a_number()}) {
      values.insert(values.end(), {x, -x});
    }
  }
  while (values.size() < count) {
    const double unit = between(0, 1);
    const double tiny = std::exp2(between(-60, 0));
    const auto one_of = [&](std::initializer_list<double> xs) { values.push_back(xs.begin()[random() % xs.size()]); };
    switch (function) {
      case Function::exp: one_of({range * between(-750, 715), between(-2, 2), tiny, -tiny}); break;
      case Function::exp_moderate: one_of({between(-700, 700) * (in_single ? 0.114 : 1), between(-2, 2), tiny}); break;
      case Function::log: one_of({std::exp2(range * between(-1074, 1024)), 2 * unit, 1 + tiny, 1 - tiny}); break;
      case Function::normal_cdf: one_of({between(-39, 9), between(-3, 3), tiny}); break;
      case Function::normal_quantile: one_of({unit, tiny, 1 - tiny, std::exp2(range * between(-1020, -1))}); break;
      case Function::sqrt_moderate:
        one_of({std::exp2(between(-900, 900) / (in_single ? 9 : 1)), 46 * unit, tiny});
        break;
      default: one_of({unit, between(-1e6, 1e6), tiny, 0.25 + tiny});
    }
  }
  for (double& x : values) x = in_single ? static_cast<float>(x) : x;
  return values;
}

// NaNs may differ in sign and payload: none reaches a result.
template <class Evaluate>
void expect_bits_of_scalar_lane(const Evaluate& in_place) {
  for (const Function function : all_functions) {
    for (const bool in_single : {false, true}) {
      std::vector<double> x = arguments(function, in_single);
      // A GPU's root of a float starts from an estimate, so every mantissa is tried.
      for (u32 i = 0; in_single && function == Function::sqrt_moderate && i < 1 << 24; ++i)
        x.push_back(std::bit_cast<float>(0x3f800000 + i));
      std::vector<double> y = x;
      in_place(function, in_single, y);
      for (std::size_t i = 0; i < x.size(); ++i) {
        const double expected = evaluate(function, in_single, x[i]);
        if (std::isnan(expected) ? std::isnan(y[i]) : std::bit_cast<u64>(y[i]) == std::bit_cast<u64>(expected))
          continue;
        FAIL() << "function " << static_cast<int>(function) << (in_single ? " in single" : "") << " at "
               << std::hexfloat << x[i];
      }
    }
  }
}

}  // namespace lockstep::test
